"""Plays against the UCI engine that the argument names, with lichess-bot's default settings."""

import logging
import sys

import chess
from chess.engine import Limit, Mate, SimpleEngine

OPTIONS = {
    "Move Overhead": 100,
    "Threads": 4,
    "Hash": 512,
    "SyzygyPath": "./syzygy/",
    "UCI_ShowWDL": True,
}


class Transcript(logging.Handler):
    """python-chess logs each line that passes, and warns of any that breaks the protocol."""

    def __init__(self):
        super().__init__()
        self.lines = []
        self.warnings = []

    def emit(self, record):
        kept = self.warnings if record.levelno >= logging.WARNING else self.lines
        kept.append(record.getMessage())

    def count(self, phrase):
        return sum(phrase in line for line in self.lines)


def play_a_game(engine):
    """The opponent makes the expected move and another by turns, so pondering hits and misses."""
    board = chess.Board()
    # The depth ends each search long before the clock does, on a machine of any speed.
    limit = Limit(white_clock=3600, black_clock=3600, white_inc=2, black_inc=2, depth=6)
    while not board.is_game_over() and board.fullmove_number <= 12:
        result = engine.play(board, limit, ponder=True, info=chess.engine.INFO_ALL)
        assert result.move in board.legal_moves, result
        assert result.info["depth"] == 6 or result.info["score"].is_mate(), result
        board.push(result.move)
        others = [move for move in board.legal_moves if move != result.ponder]
        if result.ponder and (board.fullmove_number % 2 or not others):
            board.push(result.ponder)
        elif others:
            board.push(others[0])


def play_by_the_clock(engine):
    """Only the clock ends these searches, also after a hit."""
    board = chess.Board()
    for _ in range(3):
        result = engine.play(board, Limit(white_clock=2, black_clock=2), ponder=True, game="blitz")
        assert result.move in board.legal_moves, result
        board.push(result.move)
        board.push(result.ponder or next(iter(board.legal_moves)))


def analyse(engine):
    info = engine.analyse(chess.Board("6k1/5ppp/8/8/8/8/8/3R2K1 w KQkq - 0 1"), Limit(mate=1))
    assert info["score"].white() == Mate(1) and info["wdl"].white().wins == 1000, info
    lines = engine.analyse(chess.Board(), Limit(depth=3), multipv=3)
    assert len({line["pv"][0] for line in lines}) == 3, lines


transcript = Transcript()
chess.engine.LOGGER.addHandler(transcript)
chess.engine.LOGGER.setLevel(logging.DEBUG)
with SimpleEngine.popen_uci(sys.argv[1], timeout=60) as engine:
    engine.configure(OPTIONS)
    play_a_game(engine)
    assert transcript.count("<< ponderhit") and transcript.count("<< stop"), transcript.lines
    play_by_the_clock(engine)
    analyse(engine)
    engine.quit()
    assert engine.returncode.result() == 0
assert not transcript.warnings, transcript.warnings
assert not transcript.count("info string error"), transcript.lines
assert transcript.count("<< go") == transcript.count(">> bestmove"), transcript.lines
print(f"python-chess played the engine, with {transcript.count('<< ponderhit')} ponder hits")
