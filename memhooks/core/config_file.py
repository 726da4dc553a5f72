"""Reading and editing the user's config file. Hooks come here only when it has changed."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from memhooks.core import state
from memhooks.core.config import UNCLEAR
from memhooks.core.errors import MemHooksError
from memhooks.core.files import decode, read_bytes, write_atomic
from memhooks.core.locks import Lock

MAX_BYTES = 1024 * 1024
SECTIONS = ["defaults", "backends", "projects", "summaries"]
# The keys that can forbid, each at its strictest: what applies where we cannot read what the user wrote.
_CLOSED: dict[str, Any] = {"enabled": UNCLEAR, "sensitivities": []}

_ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str | dict) else value)
Names = Annotated[list[str], _ONE_OR_MORE]
Url = Annotated[str, Field(pattern=r"^https?://")]
Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


def _embedding_model(value: bool | str) -> bool | str:
    """A relative folder is refused: it would be read from whatever repository the user has cloned."""
    if isinstance(value, bool) or os.path.isabs(os.path.expanduser(value)):
        return value
    if not re.fullmatch(r"ollama:\S+|\w[\w.-]*/\w[\w.-]*", value):
        raise ValueError("write true, a hub's `owner/name`, a folder's absolute path, or `ollama:model`")
    return value


def _anchor_mode(value: Any) -> Any:
    return "off" if value is False else value.strip().lower() if isinstance(value, str) else value


class ProjectTable(BaseModel):
    """`[defaults]`, or one `[projects."ID"]`."""

    model_config = ConfigDict(extra="forbid")

    enabled: bool | None = None
    backends: Names | None = None
    banks: Names | None = None
    default_banks: dict[str, str] | None = None
    sensitivities: Names | None = None
    anchors: Annotated[Literal["local", "file", "off"], BeforeValidator(_anchor_mode)] | None = None
    capture: bool | None = None
    guard: Literal["warn", "stop", "off"] | None = None
    fold: bool | None = None
    deadline: Annotated[float, Field(gt=0, le=60)] | None = None
    conversation_tokens: Annotated[int, Field(ge=0)] | None = None
    embeddings: Annotated[bool | str, AfterValidator(_embedding_model)] | None = None
    embeddings_url: Url | None = None
    summarise: bool | None = None
    quiet_minutes: Annotated[float, Field(ge=0, le=1440)] | None = None
    list_at_start: bool | None = None


class BackendTable(BaseModel):
    """One `[backends.NAME]`. Keys beyond these belong to its adapter."""

    model_config = ConfigDict(extra="allow")

    kind: str | None = None
    url: str | None = None
    key_env: Variable | None = None
    key_file: str | None = None
    key_at: Names | None = None
    bank: str | None = None
    command: Annotated[list[str], Field(min_length=1)] | None = None
    floor: Annotated[float, Field(ge=0, le=1)] | None = None
    synthesis: bool | None = None


class ModelTable(BaseModel):
    """`[summaries]`, or one of its fallbacks."""

    model_config = ConfigDict(extra="forbid")

    url: Url | None = None
    model: str | None = None
    key_env: Variable | None = None
    key_file: str | None = None
    context_tokens: Annotated[int, Field(ge=1024)] | None = None
    timeout: Annotated[float, Field(gt=0, le=3600)] | None = None


class SummariesTable(ModelTable):
    fallbacks: Annotated[list[dict[str, Any]], _ONE_OR_MORE] | None = None


def read(path: str) -> dict[str, Any]:
    """The file as plain data, with `warnings` for whatever had to be left out."""
    try:
        document = tomllib.loads(_text_of(path))
    except (OSError, MemHooksError, tomllib.TOMLDecodeError) as error:
        return {"defaults": _CLOSED, "warnings": [f"{path}: {error}; none of its settings apply"]}
    problems = [_unknown(key, SECTIONS) for key in document if key not in SECTIONS]
    config: dict[str, Any] = {"defaults": _table(ProjectTable, document.get("defaults", {}), "defaults", problems)}
    config["defaults"] |= _closed_by({key: value for key, value in document.items() if not _is_section(key, value)})
    for section, model in (("backends", BackendTable), ("projects", ProjectTable)):
        tables = document.get(section, {})
        if not isinstance(tables, dict):
            problems.append(f"`{section}` must be written as [{section}.NAME] tables")
            tables = {}
        config[section] = {name: _table(model, table, f"{section}.{name}", problems) for name, table in tables.items()}
        if section == "projects":  # `[projects]` with no name, or `[projects.example.com]` with no quotes
            config["defaults"] |= _closed_by(_astray(tables))
    if "summaries" in document:
        config["defaults"]["models"] = _models(document["summaries"], problems)
    return config | {"warnings": [f"{path}: {problem}" for problem in problems]}


@contextmanager
def editing(path: str) -> Iterator[MutableMapping[str, Any]]:
    """The config as a document to change in place; comments and order survive."""
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    with Lock(os.path.join(state.user_dir("cache"), "config.lock")):
        try:
            document = tomlkit.parse(_text_of(path) if os.path.exists(path) else "")
        except (TOMLKitError, MemHooksError) as error:
            raise MemHooksError(f"{path}: {error}; mend it and run this again") from None
        yield document
        write_atomic(path, tomlkit.dumps(document).encode(), mode=0o600)


def table_in(document: MutableMapping[str, Any], section: str, name: str) -> MutableMapping[str, Any]:
    """`[section."name"]` of a document from `editing`, made if it is missing."""
    import tomlkit

    if section not in document:
        document[section] = tomlkit.table(is_super_table=True)
    if name not in document[section]:
        document[section][name] = {}
    table: MutableMapping[str, Any] = document[section][name]
    return table


def set_for_project(path: str, project: str, **values: Any) -> None:
    with editing(path) as document:
        table_in(document, "projects", project).update(values)


def _text_of(path: str) -> str:
    """Text pasted from a web page brings no-break spaces, which TOML refuses outside a string."""
    text = decode(read_bytes(path, MAX_BYTES))
    return re.sub(r"""("[^"\n]*"|'[^'\n]*'|#.*)|\xa0""", lambda match: match[1] or " ", text)


def _table(model: type[BaseModel], table: Any, name: str, problems: list[str]) -> dict[str, Any]:
    """The valid keys of one table. A bad key costs only itself."""
    if not isinstance(table, dict):
        problems.append(f"`{name}` must be a table")
        return {}
    try:
        return model.model_validate(table).model_dump(mode="json", exclude_none=True)
    except ValidationError as error:
        bad = {str(detail["loc"][0]): detail for detail in error.errors()}
    for key, detail in bad.items():
        is_unknown = detail["type"] == "extra_forbidden"
        cause = _unknown(key, list(model.model_fields)) if is_unknown else f"`{key}`: {detail['msg'].lower()}"
        problems.append(f"[{name}] {cause}")
    closed = _closed_by({key: table[key] for key in bad if key in table}) if model is ProjectTable else {}
    return _table(model, {key: value for key, value in table.items() if key not in bad}, name, problems) | closed


def _models(summaries: Any, problems: list[str]) -> list[dict[str, Any]]:
    """The usable ones, in the order in which they are tried."""
    first, name = _table(SummariesTable, summaries, "summaries", problems), "[summaries.fallbacks]"
    tables = [_table(ModelTable, table, name, problems) for table in first.pop("fallbacks", ())]
    usable = [table for table in (first, *tables) if table.get("url") and table.get("model")]
    if len(usable) <= len(tables):
        problems.append("each model under [summaries] needs both `url` and `model`")
    return usable


def _is_section(key: str, value: Any) -> bool:
    return key in SECTIONS and isinstance(value, dict)


def _astray(projects: dict[str, Any]) -> list[Any]:
    """What stands under `projects` but cannot be told to belong to any one of them."""
    loose = {name: table for name, table in projects.items() if not isinstance(table, dict)}
    tables = [table for name, table in projects.items() if name not in loose]
    return [loose, *(value for table in tables for key, value in table.items() if _is_subtable(key, value))]


def _is_subtable(key: str, value: Any) -> bool:
    return isinstance(value, dict) and key not in ProjectTable.model_fields


def _closed_by(left_out: Any) -> dict[str, Any]:
    """The strictest value of each key that can forbid, if the user seems to have meant it in this part."""
    closed: dict[str, Any] = {}
    for key, value in left_out.items() if isinstance(left_out, dict) else enumerate(left_out):
        spelt = str(key).lower()
        if isinstance(value, dict | list):
            closed |= _closed_by(value)
        if spelt.startswith("disable") or spelt in ("active", "off", "on"):
            closed["enabled"] = UNCLEAR
        for meant in difflib.get_close_matches(spelt, _CLOSED, cutoff=0.75):
            if value is not True:
                closed[meant] = _CLOSED[meant]
    return closed


def _unknown(key: str, known: list[str]) -> str:
    nearest = difflib.get_close_matches(key.lower(), known, n=1)
    return f"unknown key `{key}`; " + (f"did you mean `{nearest[0]}`?" if nearest else f"known: {', '.join(known)}")
