"""What the examples of Arduino's libraries print for one sample, and the columns that a rig file would list."""

import numpy as np

from support.records import shaking

SHAKING = np.round(shaking(150), 2)

# For each: the text, in which {a} is the shaking and {w} something else; and the rig file's columns.
SKETCHES = {
    "three lines and a blank": (
        "Acceleration X: {a:.2f}, Y: {n:.2f}, Z: {g:.2f} m/s^2\nRotation X: {w:.2f}, Y: {w:.2f}, Z: {n:.2f} rad/s\n"
        "Temperature: 21.50 degC\n\n",
        "floor1,skip,skip",
    ),
    "every number named, gyroscope first": (
        "Gyro X: {w:.2f} \tY: {w:.2f} \tZ: {n:.2f} radians/s\nAccel X: {n:.2f} \tY: {a:.2f} \tZ: {g:.2f} m/s^2\n",
        "skip,skip,skip,skip,floor1,skip",
    ),
    "a line for each axis under titles": (
        "\nAccelerometer:\n X = {a:.4f}\n Y = {n:.4f}\n Z = {g:.4f}\n\nGyroscope:\n X = {w:.4f}\n Y = {w:.4f}\n"
        " Z = {n:.4f}\n\nThermometer:\n Degrees C = 21.5000\n",
        "floor1,skip,skip",
    ),
    "a line for each axis": ("x:{n:.2f}\ny:{a:.2f}\nz:{g:.2f}\n", "skip,floor1,skip"),
    "counts, then m/s2": (
        "X:  {i}  \tY:  3  \tZ:  8192\t\tX: {a:.2f} \tY: {n:.2f} \tZ: {g:.2f} m/s^2 \n\n",
        "skip,skip,skip,floor1,skip,skip",
    ),
    "a unit after each": ("{a:.2f} m/s² {n:.2f} m/s² {g:.2f} m/s²\n", "floor1,skip,skip"),
    "labels that touch": ("ax{a:.2f}ay{n:.2f}az{g:.2f}\n", "floor1,skip,skip"),
    "bars": (
        "AcX = {a:.2f} | AcY = {n:.2f} | AcZ = {g:.2f} | Tmp = 21.53 | GyX = {w:.2f}\n",
        "floor1,skip,skip,skip,skip",
    ),
    "a/g": ("a/g:\t{a:.2f}\t{n:.2f}\t{g:.2f}\t{w:.2f}\t{w:.2f}\t{n:.2f}\n", "floor1,skip,skip,skip,skip,skip"),
    "one label for three": (
        "Accel: {a:.2f}, {n:.2f}, {g:.2f}  Gyro: {w:.2f}, {n:.2f}, {n:.2f}\n",
        "floor1" + ",skip" * 5,
    ),
    "between rows of signs": (
        "=====\ntemp : 24.10\naccX : {a:.2f}\taccY : {n:.2f}\ngyroX : {w:.2f}\tgyroY : {w:.2f}\n=====\n\n",
        "floor1,skip",
    ),
    "brackets": ("Acc (m/s2) [ {a:.2f}, {n:.2f}, {g:.2f} ], Gyr (DPS) [ {w:.2f} ]\n", "floor1,skip,skip,skip"),
    "a name before the first axis": ("MPU1 ax:{n:.2f} ay:{a:.2f} az:{g:.2f}\n", "skip,floor1,skip"),
    "an object": ('{{"ax":{a:.2f},"ay":{n:.2f},"gx":{w:.2f}}}\n', "floor1,skip,skip"),
    "a tuple": ("({a:.2f}, {n:.2f}, {g:.2f})\n", "floor1,skip,skip"),
    "a numbered sensor": ("Sensor 1 X: {a:.2f} Y: {n:.2f} Z: {g:.2f}\n", "floor1,skip,skip"),
}


def printed(form):
    """The text of each sample."""
    noise = np.random.default_rng(0).normal(0, 0.02, len(SHAKING))
    rows = zip(SHAKING, 30 * shaking(150, 7), noise, strict=True)
    return [form.format(a=a, w=w, n=n, g=9.81 + n, i=round(835 * a)) for a, w, n in rows]
