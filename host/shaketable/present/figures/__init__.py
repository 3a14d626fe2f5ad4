"""The charts, each a function that gives a ``Chart``. ``drawing`` and ``layout`` make files of them with matplotlib."""
