"""Splitting a shell command line into simple commands. Nothing is run or expanded, and no input is an error."""

from __future__ import annotations

UNKNOWN = "\0"  # stands in a word for what only the shell could expand
_MAX_STEPS = 20_000  # characters outside quotes and here-documents, which are skipped over whole


class Command:
    """A program with its arguments. A subshell's bounds are the commands `(` and `)`."""

    __slots__ = ("here_document", "inputs", "is_piped", "outputs", "substitutions", "words")

    def __init__(self, *words: str, is_piped: bool = False) -> None:
        self.words = list(words)
        self.is_piped = is_piped  # it reads the output of the command before it
        self.inputs: list[str] = []
        self.outputs: list[str] = []
        self.here_document = ""
        self.substitutions: list[str] = []  # the command lines whose output becomes part of its words


def split_commands(line: str) -> list[Command]:
    return _Scanner(line.replace("\r\n", "\n")).scan()


class _Scanner:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._steps = 0
        self._operator = ""  # the last one taken
        self._commands = [Command()]
        self._open_documents: list[tuple[Command, str]] = []

    def scan(self) -> list[Command]:
        while character := self._peek():
            if character in " \t":
                self._at += 1
            elif self._take("\\\n"):
                pass
            elif character == "#":
                self._at = self._find("\n")
            elif self._take("\n"):
                self._read_here_documents()
                if self._commands[-1].words:  # else a pipe may go on on the next line
                    self._commands.append(Command())
            elif self._take("[[ ", "(("):  # a test or a sum, in which `>` compares
                self._until("]]" if self._operator == "[[ " else "))")
            elif self._take("&>>", "&>", ">>", ">|", ">&", "<<<", "<<-", "<<", "<&"):
                self._redirect()
            elif character in "<>" and not self._text.startswith("(", self._at + 1):
                self._take(character)
                self._redirect()
            elif self._take("&&", "||", ";", "&", "<", ">"):
                self._commands.append(Command())
            elif self._take("|&", "|"):
                self._commands.append(Command(is_piped=True))
            elif self._take("(", ")"):
                self._commands += [Command(character), Command()]
            else:
                word = self._word()
                if not (word.isdigit() and self._peek() in ("<", ">")):  # the 2 of `2>log`
                    self._commands[-1].words.append(word)
        if self._steps >= _MAX_STEPS:
            self._commands.pop()  # cut short, so its last word may be half a path
        return [command for command in self._commands if command.words or command.outputs]

    def _peek(self) -> str:
        self._steps += 1
        return self._text[self._at : self._at + 1] if self._steps < _MAX_STEPS else ""

    def _take(self, *operators: str) -> bool:
        for operator in operators:
            if self._text.startswith(operator, self._at):
                self._at += len(operator)
                self._operator = operator
                return True
        return False

    def _find(self, end: str) -> int:
        found = self._text.find(end, self._at)
        return len(self._text) if found < 0 else found

    def _until(self, end: str) -> str:
        start, stop = self._at, self._find(end)
        self._at = stop + len(end)
        return self._text[start:stop]

    def _redirect(self) -> None:
        operator, command = self._operator, self._commands[-1]
        while self._peek() in (" ", "\t"):
            self._at += 1
        word = self._word()
        if operator in ("<<", "<<-"):
            self._open_documents.append((command, word))
        elif operator == "<":
            command.inputs.append(word)
        elif ">" in operator and not operator.endswith("&"):
            command.outputs.append(word)

    def _read_here_documents(self) -> None:
        for command, delimiter in self._open_documents:
            lines = []
            while self._at < len(self._text) and (line := self._until("\n")).lstrip("\t") != delimiter:
                lines.append(line)
            command.here_document = "\n".join(lines)
        self._open_documents.clear()

    def _word(self) -> str:
        word = ""
        while (character := self._peek()) and character not in " \t\n;&|<>()":
            self._at += 1
            if character == "'":
                word += self._until("'")
            elif character == '"':
                word += self._double_quoted()
            elif character == "\\":
                word += self._peek().strip("\n")
                self._at += 1
            else:
                word += self._expansion(character)
        return word

    def _double_quoted(self) -> str:
        text = ""
        while character := self._peek():
            self._at += 1
            if character == '"':
                break
            if character == "\\" and self._take('"', "\\", "$", "`", "\n"):
                text += self._operator.strip("\n")
            else:
                text += self._expansion(character)
        return text

    def _expansion(self, character: str) -> str:
        """The character just read, or `UNKNOWN` for the variable or substitution that it opens."""
        if character == "`":
            self._commands[-1].substitutions.append(self._until("`"))
            return UNKNOWN
        if character != "$":
            return character
        if self._take("("):
            start, depth = self._at, 1
            while depth and (inner := self._peek()):
                self._at += 1
                depth += (inner == "(") - (inner == ")")
            self._commands[-1].substitutions.append(self._text[start : self._at].removesuffix(")"))
            return UNKNOWN
        if self._take("PWD/", "{PWD}/"):
            return "./"
        following = self._peek()
        return UNKNOWN if following and (following.isalnum() or following in "_{@*?") else character
