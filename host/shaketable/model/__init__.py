"""The interface of a model, the rule for its time step, and the one runner that steps it."""

from shaketable.model.interface import FrameModel, Model, ModelStepper, model_of, modes_hz, required_model
from shaketable.model.runner import Peaks, Runner, respond_to_samples, worst_peaks
from shaketable.model.time_step import longest_step_s, steps_per_sample

__all__ = [
    "FrameModel",
    "Model",
    "ModelStepper",
    "Peaks",
    "Runner",
    "longest_step_s",
    "model_of",
    "modes_hz",
    "required_model",
    "respond_to_samples",
    "steps_per_sample",
    "worst_peaks",
]
