"""The full-screen application: its keys, and the prompt for a category."""

from collections.abc import Callable
from functools import partial

from prompt_toolkit import Application
from prompt_toolkit.buffer import Buffer, CompletionState
from prompt_toolkit.completion import Completion
from prompt_toolkit.filters import Condition, FilterOrBool, has_focus
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import BufferControl, ConditionalContainer, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.containers import AnyContainer
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.styles import Style
from prompt_toolkit.widgets import CompletionsToolbar

from domclust.cli.output import inert
from domclust.cli.review.desk import Desk
from domclust.errors import DomclustError
from domclust.steps.review import Review

STYLE = {
    "title": "reverse bold",
    "label": "ansicyan",
    "name": "bold",
    "focus": "reverse",
    "malicious": "ansired bold",
    "legitimate": "ansigreen",
    "key": "ansicyan bold",
    "only": "ansiyellow bold",
}
HELP = {"l": "legitimate", "m": "malicious", "s": "skip", "u": "undo", "d": "domain only", "↑↓": "member", "q": "quit"}
PROMPT_HELP = {"Tab": "complete", "Enter": "save, with or without a category", "Esc": "cancel"}


def run_sitting(review: Review) -> None:
    desk = Desk(review)
    category = Buffer(on_text_changed=partial(_offer, desk))
    asking = has_focus(category)

    def body() -> StyleAndTextTuples:
        size = application.output.get_size()
        return [part for line in desk.draw(size.columns, size.rows) for part in (*line, ("", "\n"))]

    def status() -> StyleAndTextTuples:
        return [("class:only", f"This domain only: {desk.focus}")] if desk.focus else [("", inert(desk.message))]

    def legend() -> StyleAndTextTuples:
        pairs = (PROMPT_HELP if asking() else HELP).items()
        return [part for key, meaning in pairs for part in (("class:key", key), ("", f" {meaning}  "))]

    prompt = BeforeInput(lambda: f"Malicious, {'this domain only, ' if desk.focus else ''}of category: ", "class:only")
    offering = Condition(lambda: category.complete_state is not None)
    main = Window(FormattedTextControl(body, focusable=True), always_hide_cursor=True)
    rows: list[AnyContainer] = [
        main,
        ConditionalContainer(Window(FormattedTextControl(status), height=1), ~asking),
        ConditionalContainer(Window(BufferControl(category, [prompt]), height=1), asking),
        ConditionalContainer(Window(FormattedTextControl(legend), height=1), ~offering),
        CompletionsToolbar(),
    ]
    layout = Layout(HSplit(rows), main)
    application: Application[None] = Application(
        layout, Style.from_dict(STYLE), key_bindings=_keys(desk, layout, category), full_screen=True
    )
    application.ttimeoutlen = 0.05  # how long a lone Esc waits to be told from an arrow key
    review.on_update = application.invalidate
    application.run(set_exception_handler=False)


def _offer(desk: Desk, category: Buffer) -> None:
    """At once and not in the background, as a completer would, so that a quick Tab and Enter save the whole word."""
    names = [name for name in desk.categories() if name.casefold().startswith(category.text.casefold())]
    completions = [Completion(name, -category.cursor_position) for name in names]
    category.complete_state = CompletionState(category.document, completions) if names else None


def _keys(desk: Desk, layout: Layout, category: Buffer) -> KeyBindings:
    keys, asking, drawn = KeyBindings(), has_focus(category), Condition(lambda: desk.drawn is not None)

    def bind(names: str, when: FilterOrBool, action: Callable[[], object]) -> None:
        def handle(event: KeyPressEvent) -> None:
            try:
                action()
            except DomclustError as error:
                desk.message = f"Not saved: {error}"
                desk.turn(0)
            except Exception as error:  # such as a full disk: leave the screen, and report it as any command does
                event.app.exit(exception=error)

        for name in names.split():
            keys.add(name, filter=when, eager=True)(handle)

    def leave_prompt() -> None:
        category.reset()
        layout.focus_last()

    def complete() -> None:
        if category.complete_state is None:
            _offer(desk, category)
        category.complete_next()

    def save_malicious() -> None:
        text = category.text.strip()
        leave_prompt()
        desk.judge("malicious", text or None)
        desk.remember(text)

    on_a_case: dict[str, Callable[[], object]] = {
        "l": partial(desk.judge, "legitimate"),
        "m": partial(layout.focus, category),
        "s": desk.skip,
        "d": desk.toggle_domain,
        "down j": partial(desk.move, 1),
        "up k": partial(desk.move, -1),
        "space pagedown": partial(desk.turn, 1),
        "pageup": partial(desk.turn, -1),
    }
    for names, action in on_a_case.items():
        bind(names, drawn & ~asking, action)
    bind("u", ~asking, desk.undo)
    bind("escape", ~asking, partial(desk.turn, 0))
    bind("enter", drawn & asking, save_malicious)
    bind("tab", asking, complete)
    bind("escape", asking, leave_prompt)
    keys.add("q", filter=~asking)(lambda event: event.app.exit())
    keys.add("c-c")(lambda event: event.app.exit())
    return keys
