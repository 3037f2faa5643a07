"""Sequence Guess: each guess, marked against the target, and the utterance that followed it."""

from rich.text import Text

from cheaptalk.engine import BLANK, Array, Discrete
from cheaptalk.engine.frame import Frame
from cheaptalk.games.pictures.parts import aligned, block, dim
from cheaptalk.games.sequence_guess import SequenceGuess


def draw(frame: Frame) -> Text:
    game = frame.rules.game
    assert isinstance(game, SequenceGuess)
    space, utterance = game.sequence, frame.rules.seats["guesser"].sees["utterance"]
    target, guesses, replies = _known(frame, space)
    marked, roomy = (target != BLANK).all(), frame.width >= 50
    verb = "said" if frame.seat == "mastermind" else "heard"
    rows: list[list[str | Text]] = [[Text("target", "bold"), _letters(space, target, "bold")]]
    shown = min(game.turns, max(frame.height - 2, 1))
    first = max(len(guesses) - shown, 0)
    for turn in range(first, first + shown):
        label = f"guess {turn + 1}"
        if turn >= len(guesses):
            rows.append([dim(label), dim(_padded(space, "_") * space.length)])
            continue
        guess = guesses[turn]
        right = guess == target if marked and (guess != BLANK).all() else None
        row: list[str | Text] = [label, _letters(space, guess, "", right)]
        if roomy and right is not None:
            row.append(f"{right.sum()} of {space.length} right")
        if turn < len(replies):
            row.append(Text.assemble(dim(f"{verb} "), (utterance.format(replies[turn]), "cyan")))
        rows.append(row)
    legend = [dim(f"[{space.label(0)}] is a letter in the right place")] if marked else []
    if frame.ended and frame.seat == "mastermind":
        legend = [dim("The last guess ended the game unseen")]
    return block([*aligned(rows), *legend])


def _known(frame: Frame, space: Discrete) -> tuple[Array, Array, Array]:
    """Return the target, the guesses and the replies, as far as the watcher knows them."""
    if frame.seat == "mastermind":
        guesses, replies = (
            frame.saw("mastermind", "guess"),
            frame.past["action/mastermind/utterance"],
        )
        spoke = frame.counted("mastermind", "utterance")[:, None]
        return frame.view("mastermind")["target"], guesses, replies * spoke + BLANK * ~spoke
    target, guesses = frame.state.get("target", space.blank(1)[0]), frame.did("guesser", "guess")
    if frame.ended and frame.rewards("guesser")[0][-1] == 1:
        # Only the right guess pays in full, so now the guesser knows too.
        target = guesses[-1]
    return target, guesses, frame.saw("guesser", "utterance")[1:]


def _letters(space: Discrete, letters: Array, style: str, right: Array | None = None) -> Text:
    text = Text()
    for place, letter in enumerate(letters):
        label = "?" if letter == BLANK else space.label(letter)
        if right is None:
            text.append(_padded(space, label), style)
        elif right[place]:
            text.append(f"[{_padded(space, label)[1:-1]}]", "bold green")
        else:
            text.append(_padded(space, label), "red")
    return text


def _padded(space: Discrete, label: str) -> str:
    return f" {label:>{len(space.label(space.size - 1))}} "
