"""The `mmd` command. Each public module here is one subcommand, imported only when it runs."""

try:
    import gc
    import os
    import sys
    from importlib import import_module
    from itertools import pairwise, takewhile
    from pkgutil import iter_modules
    from typing import Any

    import click

    from mmd import __version__
    from mmd.cli._terminal import say
    from mmd.errors import MmdError, UsageError, did_you_mean
except KeyboardInterrupt:  # Ctrl-C, before `main` is there to hear it.
    raise SystemExit(130) from None


def _import_for_good(name: str) -> None:
    """Imports make many objects and no garbage, so the collector need never look at them."""
    gc.disable()
    try:
        import_module(name)
    finally:
        gc.freeze()
        gc.enable()


def _require_values(ctx: click.Context, command: click.Command, args: list[str]) -> None:
    """Click would take the next option for the value that was left out."""
    while isinstance(command, click.Group) and args and args[0] in command.commands:
        command, args = command.commands[args[0]], args[1:]
    params = command.get_params(ctx)
    options = {name: p for p in params if isinstance(p, click.Option) for name in p.opts}
    for name, value in pairwise(takewhile(lambda arg: arg != "--", args)):
        option = options.get(name)
        needs_value = option and not (option.is_flag or option.count or option.flag_value == "")
        if option and needs_value and value.partition("=")[0] in options:
            raise UsageError(
                f"{name} needs a value, but the option {value} comes next. If that is the value, "
                f"write {option.opts[-1]}={value}"
            )


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in iter_modules(__path__) if module.name[0] != "_")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        if (name := f"mmd.cli.{cmd_name}") not in sys.modules:
            _import_for_good(name)
        command: click.Command = sys.modules[name].command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] == "help":
            if not args[1:]:
                click.echo(ctx.get_help())
                ctx.exit()
            args = [*args[1:], "--help"]
        name, names = args[0], self.list_commands(ctx)
        if name not in names and not name.startswith("-") and not ctx.resilient_parsing:
            is_page = "://" in name or os.path.exists(name)  # noqa: PTH110
            hint = " `mmd extract` reads one page, and `mmd crawl` many." if is_page else ""
            ctx.fail(f"No such command '{name}'.{did_you_mean(name, names) or hint}")
        found, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _require_values(ctx, command, rest)
        return found, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        gc.set_threshold(20_000)  # Imports and records make many objects, and few cycles.
        try:
            return super().invoke(ctx)
        except MmdError as error:
            say(f"error: {error}")
            ctx.exit(error.exit_status)
        except KeyboardInterrupt:
            ctx.exit(130)
        except BrokenPipeError:
            # The reader (`head`) has what it wants. Keep Python from flushing into the pipe again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            say(f"error: {where}{error.strerror or error}")
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="mmd")
def main() -> None:
    """Describe a kind of page once; get typed records from every page of that kind."""
