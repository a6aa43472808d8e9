import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from painscope.faces import GREY, SimilarityTransform, extract_crop
from painscope.faces.alignment import TEMPLATE, FaceRegion
from painscope.video.frame import Frame


@given(st.complex_numbers(max_magnitude=2000), st.floats(20, 900), st.floats(-3, 3))
def test_a_transform_is_recovered_from_its_landmarks(centre, size, angle):
    axis = size * np.exp(1j * angle)
    transform = SimilarityTransform.fit_landmarks(centre + axis * TEMPLATE)
    assert transform.centre == pytest.approx(centre, abs=1e-6)
    assert transform.axis == pytest.approx(axis)


@pytest.mark.parametrize("size", [60, 150, 420])
def test_a_crop_puts_a_landmark_at_its_template_position(size):
    transform = SimilarityTransform(400 + 380j, size * np.exp(0.6j))
    image = np.zeros((800, 900), np.uint8)
    eye = (transform.centre + transform.axis * TEMPLATE[0]) * 16
    cv2.circle(image, (round(eye.real), round(eye.imag)), size, 255, -1, cv2.LINE_AA, 4)
    moments = cv2.moments(extract_crop(Frame.from_array(0, 0, image, "gray"), transform, GREY))
    centroid = complex(moments["m10"], moments["m01"]) / moments["m00"]
    assert centroid == pytest.approx(47.5 + 47.5j + 96 * TEMPLATE[0], abs=0.4)


@given(st.floats(40, 190), st.floats(-3.2, 3.2))
def test_the_tight_region_of_a_crop_loses_no_corner(size, angle):
    image = np.random.default_rng(0).integers(0, 255, (480, 480), np.uint8)
    transform = SimilarityTransform(240 + 240j, size * np.exp(1j * angle))
    expected = FaceRegion(image, transform).extract_crop(transform)
    actual = extract_crop(Frame.from_array(0, 0, image, "gray"), transform, GREY)
    assert cv2.absdiff(actual, expected).max() <= 8  # OpenCV rounds positions to 1/32 pixel.
