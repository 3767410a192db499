"""The graphical editor of hybrid automata: a page, and the routes that read and write its YAML."""
