"""The choices under "Advanced". Left alone, they give the default recipe."""

from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QWidget

from painscope.gui.widgets import label, named, row
from painscope.learning.recipe import LOSSES, POOLINGS, RECIPES

_FROM_RECIPE = "as in the recipe"


class Options(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.recipe, self.pooling, self.loss = QComboBox(), QComboBox(), QComboBox()
        self.recipe.addItems(list(RECIPES))
        self.recipe.setCurrentText("default")
        self.pooling.addItems([_FROM_RECIPE, *POOLINGS])
        self.loss.addItems([_FROM_RECIPE, *LOSSES])
        self.seed = QSpinBox(maximum=999_999)
        self.background = QCheckBox("Teach what pain is not")
        self.background.setChecked(True)
        self.background.setToolTip(
            "Adds smiles, speech, glasses and turned heads as painless examples. "
            "Turn it off if the ratings are of something other than pain."
        )
        fields = {
            "Recipe": self.recipe,
            "Pooling": self.pooling,
            "Loss": self.loss,
            "Seed": self.seed,
        }
        layout = row()
        layout.setContentsMargins(0, 0, 0, 0)
        for name, field in fields.items():
            layout.addWidget(label(name, wrap=False))
            layout.addWidget(named(field, name))
            layout.addSpacing(10)
        layout.addWidget(self.background)
        layout.addStretch(1)
        self.setLayout(layout)

    def chosen(self) -> dict[str, Any]:
        """Keyword arguments for `train` and `evaluate`."""
        return {
            "recipe": self.recipe.currentText(),
            "pooling": self.pooling.currentText() if self.pooling.currentIndex() else None,
            "loss": self.loss.currentText() if self.loss.currentIndex() else None,
            "seed": self.seed.value(),
            "background": self.background.isChecked(),
        }

    @property
    def changed(self) -> bool:
        return self.chosen() != {
            "recipe": "default",
            "pooling": None,
            "loss": None,
            "seed": 0,
            "background": True,
        }
