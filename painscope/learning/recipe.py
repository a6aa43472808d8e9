"""Recipes: everything that decides how a model is trained. Importing this needs no torch."""

from dataclasses import dataclass, replace

from painscope.errors import PainscopeError

POOLINGS = (
    "rgp",
    "rgp-baseline",
    "rgp-normalised",
    "max",
    "mean",
    "smoothmax",
    "attention",
    "gated-attention",
    "dual-stream",
)
LOSSES = ("cumulative", "masked", "unordered", "auc")
OPTIMISERS = ("adamw", "adam", "pesg")
HEAD_STEPS = 5  # When a backbone learns with rest faces, heads get this many steps for each of its.


@dataclass(frozen=True)
class Recipe:
    name: str = "default"
    pooling: str = "rgp"
    loss: str = "cumulative"
    backbone: str = "early"
    rest: bool = True  # Whether the subject's rest face is subtracted.
    steps: int = 1000
    epochs: int = 20  # The steps are reported and validated in this many equal parts.
    bags_per_step: int = 8
    frames_per_bag: int = 25
    learning_rate: float = 3e-3
    weight_decay: float = 1.0
    #: RGP averages a peak with calm frames, so peaks learn to overshoot. This share of the loss
    #: is put on each bag's highest frames instead.
    peak_share: float = 0.5
    calibrate: bool = True  # Whether each branch's threshold is fitted on the training bags.
    #: adamw has a one-cycle rate, adam a constant one; pesg's falls tenfold at 1/2 and 3/4.
    optimiser: str = "adamw"
    balanced: bool = False  # Whether a step draws as many positive bags as negative ones.
    averages: bool = False  # Whether smoothmax and attention are corrected for sampling.
    remember: bool = True  # Whether a long bag's highest frames join its next draw.
    #: If set, every pooling's regressor is drawn with this spread and never trained.
    fixed_regressor: float | None = None
    #: The backbone's learning rate, as a share of `learning_rate`. At 0 it is frozen.
    backbone_share: float = 0.0
    #: Whether other people's smiles and speech, and drawn glasses, masks, turns and light, are
    #: added as examples of what pain is not. It needs `rest`.
    background: bool = True
    #: Whether ridge regression on the inferred frame levels is averaged with each network. It
    #: needs `rest` and a cumulative or AUC loss.
    refit: bool = True
    windows: bool = False  # Whether clips with frame truth are cut into windows labelled by it.

    @property
    def epoch_steps(self) -> int:
        return max(1, self.steps // self.epochs)


RECIPES = {
    "default": Recipe(),
    "finetune": Recipe(name="finetune", steps=Recipe.steps // HEAD_STEPS, backbone_share=0.03),
    # The paper gives no number of epochs for video. These steps are one of its epochs on UNBC.
    "paper": Recipe(
        name="paper",
        loss="masked",
        backbone="whole",
        rest=False,
        steps=6000,
        bags_per_step=1,
        frames_per_bag=64,
        learning_rate=5e-4,
        weight_decay=1e-4,
        peak_share=0,
        calibrate=False,
        optimiser="adam",
        remember=False,
        fixed_regressor=1.0,
        backbone_share=1.0,
        background=False,
        refit=False,
        windows=True,
    ),
}


def choose_recipe(
    recipe: str | Recipe = "default",
    pooling: str | None = None,
    loss: str | None = None,
    steps: int | None = None,
    background: bool = True,
) -> Recipe:
    """A recipe with some choices changed. Changing the loss to auc brings its method along."""
    if isinstance(recipe, str):
        recipe = RECIPES[_known("recipe", recipe, tuple(RECIPES))]
    loss = _known("loss", loss or recipe.loss, LOSSES)
    if loss == "auc" != recipe.loss:
        recipe = _for_auc(recipe)
    recipe = replace(
        recipe,
        pooling=_known("pooling", pooling or recipe.pooling, POOLINGS),
        loss=loss,
        optimiser=_known("optimiser", recipe.optimiser, OPTIMISERS),
        steps=recipe.steps if steps is None else steps,
        background=recipe.background and background,
    )
    for name in ("steps", "epochs", "bags_per_step", "frames_per_bag"):
        if getattr(recipe, name) < 1:
            raise PainscopeError(f"The number of {name.replace('_', ' ')} must be at least 1.")
    return recipe


def _for_auc(recipe: Recipe) -> Recipe:
    return replace(
        recipe,
        optimiser="pesg",
        learning_rate=0.1,
        weight_decay=1e-4,
        balanced=True,
        averages=True,
        remember=False,  # The averages need an unbiased sample.
        peak_share=0,
        fixed_regressor=None,  # A wide one starts where the probabilities have no gradient.
        calibrate=True,  # AUC scores have no threshold of their own.
    )


def _known(kind: str, name: str, names: tuple[str, ...]) -> str:
    if name.lower() not in names:
        raise PainscopeError(f"There is no {kind} called {name}; use {', '.join(names)}.")
    return name.lower()
