"""Text from a file or a model stays text in a terminal."""


def harmless(text: str) -> str:
    """With no character that a terminal would act on, but for the line break."""
    return "".join(char if char.isprintable() or char in "\n\u3000\u200d" else " " for char in text)
