"""Sample chats for `check_model`, how they are run, and how they are scored."""
