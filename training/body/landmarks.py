"""MediaPipe's landmarks for a folder of photos: python landmarks.py PHOTOS OUT

MediaPipe's own requirements clash with ours, so this runs in an environment of its own and imports
nothing of the project. docs/training.md gives the commands.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from mediapipe.python.solutions.pose import Pose, PoseLandmark

_OTHER_SIDE = [
    PoseLandmark[
        mark.name.replace("LEFT", "*").replace("RIGHT", "LEFT").replace("*", "RIGHT")
    ].value
    for mark in PoseLandmark
]


def _look(model: Pose, photo: np.ndarray) -> np.ndarray:
    found = model.process(np.ascontiguousarray(photo)).pose_landmarks
    marks = [(m.x, m.y, m.visibility) for m in found.landmark] if found else [(np.nan,) * 3]
    return np.broadcast_to(marks, (len(PoseLandmark), 3))


def main(photos: Path, out: Path) -> None:
    """Each file is 2 x 33 x (x, y, visibility): from the photo and from its mirror image."""
    model = Pose(static_image_mode=True)
    out.mkdir(parents=True, exist_ok=True)
    for path in sorted(photos.glob("*.jpg")):
        photo = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB)
        mirrored = _look(model, photo[:, ::-1])[_OTHER_SIDE] * (-1, 1, 1) + (1, 0, 0)
        looks = np.stack([_look(model, photo), mirrored]) * (*photo.shape[1::-1], 1)
        np.save(out / f"{path.stem}.npy", looks.astype(np.float32))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
