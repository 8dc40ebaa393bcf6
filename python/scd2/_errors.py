"""What a call raises, and what it only remarks on."""

import logging
import warnings


class Error(Exception):
    """A refusal. Nothing was changed, unless `code` is `outcome_unknown`."""

    def __init__(self, message: str, code: str, sqlstate: str, detail: str | None, hint: str | None) -> None:
        super().__init__(message, code, sqlstate, detail, hint)
        self.message = message
        self.code = code
        self.sqlstate = sqlstate
        self.detail = detail
        self.hint = hint

    def __str__(self) -> str:
        parts = (("", self.message), ("DETAIL: ", self.detail), ("HINT: ", self.hint))
        return "\n".join(label + text for label, text in parts if text)


class LoadWarning(UserWarning):
    """Something to look into, in a call that went ahead all the same."""


def pass_on(remarks: list[tuple[str, bool]]) -> None:
    for message, is_warning in remarks:
        if is_warning:
            warnings.warn(message, LoadWarning, stacklevel=3)
        else:
            logging.getLogger("scd2").info("%s", message)


def log_event(event: dict[str, object], is_warning: bool) -> None:
    level = logging.WARNING if is_warning else logging.INFO
    logging.getLogger("scd2").log(level, "%s", event["message"], extra={"event": event})
