"""A language model behind an OpenAI-compatible endpoint, with the prompt that makes it a model of a table's rows."""
