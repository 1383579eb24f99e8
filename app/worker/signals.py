"""What a compute process and its supervisor tell each other while a job runs."""

import ctypes


class Signals(ctypes.Structure):
    """Memory that a compute process shares with its supervisor."""

    _fields_ = [("progress", ctypes.c_double), ("threads", ctypes.c_int), ("stop", ctypes.c_bool)]
