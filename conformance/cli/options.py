"""Command-line options derived from the fields of a settings class, so that each is declared once."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any

import typer

from ..declared import Option, declared_options

Command = Callable[..., None]


def target_options(
    *, only: Collection[str] | None = None, without: Collection[str] = (), **defaults: Any
) -> Callable[[Command], Command]:
    """Replaces a command's parameter `settings: TargetSettings` with one option for each field.

    `only` and `without` name fields; `defaults` replace the class's own, as in `target="local"`.
    """
    from schedspec.targets.settings import TargetSettings

    return options_of(TargetSettings, "settings", only=only, without=without, **defaults)


def options_of(
    settings: type[Any],
    parameter: str,
    *,
    only: Collection[str] | None = None,
    without: Collection[str] = (),
    **defaults: Any,
) -> Callable[[Command], Command]:
    options = [
        option
        for option in declared_options(settings)
        if option.name not in without and (only is None or option.name in only)
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_settings(**arguments: Any) -> None:
            given = {option.name: option.value_of(arguments.pop(option.name)) for option in options}
            chosen = {name: value for name, value in given.items() if value is not None}
            command(**arguments, **{parameter: settings(**{**defaults, **chosen})})

        own = inspect.signature(command, eval_str=True).parameters
        parameters = [each for each in own.values() if each.name != parameter]
        parameters += [_parameter(option, defaults.get(option.name, option.default)) for option in options]
        with_settings.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_settings.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_settings

    return decorate


def _parameter(option: Option, default: Any) -> inspect.Parameter:
    declaration = typer.Option(
        f"--{option.flag}", help=option.help, envvar=option.variable, metavar=option.metavar
    )
    kind: Any = bool if option.is_switch else list[str] | None if option.repeats else str | None
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default if option.is_switch else default or None,
        annotation=Annotated[kind, declaration],
    )
