"""Checks on a wrapper that need its inherited fields."""

from collections.abc import Mapping

from mmd.errors import did_you_mean
from mmd.language.fields import Field, Layer
from mmd.language.grammar import WITH_REQUEST
from mmd.language.model import FieldDeclaration
from mmd.language.paths import css_problem
from mmd.language.scripts import walk
from mmd.language.wrapper import Wrapper

# An untyped field whose name is this near to an inherited one is reported as a misspelling.
SLIP_CUTOFF = 0.85


def check_wrapper(wrapper: Wrapper) -> None:
    """Resolve all that the wrapper declares, so that its faults show at load and not on a page."""
    tag = wrapper.declaration.tag
    _check_fields(wrapper.declaration.fields, wrapper, wrapper.parent)
    for variable in tag.all("generic_type_var"):
        wrapper.scope.types.bound_by(variable, wrapper)
    if tag.all("request", "follow", "paging", "steps"):
        wrapper.placeholders  # noqa: B018
    if "capture" in tag.attributes:
        tag.pattern("capture")
    for statement in walk(wrapper.declaration.actions):
        name = statement.kind in WITH_REQUEST and statement.attributes.get("wrapper")
        if name and wrapper.scope.find(name) is None:
            hint = did_you_mean(name, wrapper.scope.wrappers) or "`mmd list` shows them all."
            raise tag.file.error(
                statement.position.line, f"no wrapper is named '{name}'", name, hint
            )
    agent, agents = tag.get("user_agent_name"), wrapper.scope.settings.user_agents
    if agent and agent not in agents:
        tag.warn(f"no user agent is named '{agent}'.{did_you_mean(agent, agents)}")


def _check_fields(
    written: Mapping[str, FieldDeclaration], owner: Wrapper | Field, base: Wrapper | None
) -> None:
    if not written:
        return
    by_lower = {name.lower(): name for name in reversed([*owner.fields])}
    for name, declaration in written.items():
        field, tag = owner.fields[name], declaration.tag
        if by_lower[name.lower()] != name:
            message = f"'{name}' and '{by_lower[name.lower()]}' differ only in letter case"
            raise tag.error(message, name, "DocSets and databases cannot tell them apart.")
        if len(field.layers) == 1 and base:
            _check_new_field(field.layers[0], base, nested=isinstance(owner, Field))
        if field.type:
            field.type.lineage  # noqa: B018
            _check_fields(declaration.fields, field, field.type)
        if (css := tag.get("omit")) and (problem := css_problem(css)):
            raise tag.error(f'invalid omit "{css}": {problem}', css)
        if "format" in tag.attributes and (problem := _format_problem(field)):
            tag.reject(problem, tag.get("format"))
        if declaration.ops and field.type and declaration.fields:
            tag.warn(f"'{name}' holds records, so its ops do nothing")


def _format_problem(field: Field) -> str | None:
    format = field.attributes["format"]
    if field.scalar_type == "Date":
        if format not in ("unix", "unix_ms") and "%Y" not in format and "%y" not in format:
            return f"a date's format is unix, unix_ms, or like %d/%m/%Y with a year; not '{format}'"
    elif field.scalar_type in ("Integer", "Float"):
        if format != "duration":
            return f"a number's format can only be duration, not '{format}'"
    elif (field.scalar_type, format) == ("String", "markdown"):
        return None
    elif "as_natural_id" not in field.attributes:
        return f"'{field.name}' is no date or number, so 'format' does nothing"
    return None


def _check_new_field(layer: Layer, base: Wrapper, nested: bool) -> None:
    field, tag = layer.declaration, layer.declaration.tag
    if field.name in base.fields:
        inherited = base.fields[field.name]
        if inherited.layers[0].declaration is not field:
            tag.warn(
                f"'{field.name}' is a {inherited.kind} of {inherited.type_name} in '{base.name}'; "
                "this declaration is of another kind, so it replaces that one"
            )
    elif not (field.scalar_type or field.type_name or field.is_record):
        hint = did_you_mean(field.name, base.fields, cutoff=SLIP_CUTOFF)
        if hint or (nested and tag.file.package):
            tag.warn(f"'{field.name}' has no type and refines no field, so it is a String.{hint}")
