"""The parts that a kind of norm may take."""
