"""Guided experiments, each described by a file. See docs/lessons.md."""

from shaketable.lessons.answer_key import set_homework as set_homework
from shaketable.lessons.answer_key import write_answer_key as write_answer_key
from shaketable.lessons.collect import Collected as Collected
from shaketable.lessons.collect import collect_handouts as collect_handouts
from shaketable.lessons.description import Lesson as Lesson
from shaketable.lessons.description import Step as Step
from shaketable.lessons.engine import run_lesson as run_lesson
from shaketable.lessons.findings import LessonResult as LessonResult
from shaketable.lessons.findings import Prompt as Prompt
from shaketable.lessons.findings import Result as Result
from shaketable.lessons.handout import save_handout as save_handout
from shaketable.lessons.handout import write_worksheet as write_worksheet
from shaketable.lessons.homework import Homework as Homework
from shaketable.lessons.store import copy_lesson as copy_lesson
from shaketable.lessons.store import load_lesson as load_lesson
from shaketable.lessons.store import shipped_lessons as shipped_lessons
from shaketable.lessons.tasks import TaskSheet as TaskSheet
