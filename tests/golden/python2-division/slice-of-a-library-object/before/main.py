import numpy as np
from pydub import AudioSegment


def trimmed(path, frames):
    sound = AudioSegment.from_file(path).set_frame_rate(16000)
    return sound[: frames / 25 * 1000]


def first_half(path):
    rows = np.load(path).astype(float)
    return rows[: len(rows) / 2]
