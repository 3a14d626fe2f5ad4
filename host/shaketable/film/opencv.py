"""OpenCV, loaded so that neither it nor FFmpeg writes to the terminal."""

import os
import sys

import numpy as np
from numpy.typing import NDArray

os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # FFmpeg's AV_LOG_QUIET

import cv2

__all__ = ["Picture", "Pixels", "cv2"]

if sys.platform == "win32":
    cv2.setNumThreads(1)  # its pool of threads fails under Wine, the only Windows that is tested. FFmpeg has its own

Picture = NDArray[np.uint8]  # rows by columns, and by blue, green and red if in colour
Pixels = NDArray[np.float32]  # grey levels to compute with
