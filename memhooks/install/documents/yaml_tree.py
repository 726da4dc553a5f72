"""Reading YAML, and keeping the position of each value."""

from typing import Any

import yaml

from memhooks.install.documents.tree import DocumentError, Member, Node, line_at


def parse(text: str) -> Node | None:
    """The document's tree; None if it holds only space and comments."""
    try:
        value, root = yaml.safe_load(text), yaml.compose(text, _Composer)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise DocumentError(error.problem or "not valid YAML", mark.line + 1 if mark else 1) from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise DocumentError(str(error).partition("\n")[0], line_at(text, getattr(error, "position", 0))) from None
    return None if root is None or value is None else _node(text, root, value)


class _Composer(yaml.SafeLoader):
    """Leaves an alias as a scalar where it stands, instead of the node that it points to."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if not self.check_event(yaml.AliasEvent):
            return super().compose_node(parent, index)
        alias = self.get_event()  # type: ignore[no-untyped-call]
        return yaml.ScalarNode("alias", alias.anchor, alias.start_mark, alias.end_mark)


def _node(text: str, node: yaml.Node, value: Any) -> Node:
    members = []
    if isinstance(node, yaml.MappingNode):
        for key, child in node.value:
            inner = value.get(key.value) if isinstance(value, dict) and isinstance(key.value, str) else None
            members.append(Member(key.value, key.start_mark.index, _node(text, child, inner)))
    elif isinstance(node, yaml.SequenceNode):
        for index, child in enumerate(node.value):
            inner = value[index] if isinstance(value, list) and index < len(value) else None
            members.append(Member(index, child.start_mark.index, _node(text, child, inner)))
    is_block = isinstance(node, yaml.CollectionNode) and not node.flow_style
    # A block's own end lies after the blank lines and comments that follow it.
    end = members[-1].node.end if is_block else len(text[: node.end_mark.index].rstrip())
    return Node(value, min(node.start_mark.index, end), end, members, is_block)
