"""Information-seeking dialogues between an investigator and a suspect, and the arguments that they yield.

After "Interrogating the Black Box: Transparency through Information-Seeking Dialogues", section 4.
"""
