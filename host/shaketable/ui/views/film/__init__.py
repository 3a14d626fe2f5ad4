"""Films in the window. The forms and their parts load OpenCV, so `opening` imports them only once it has a film."""
