"""The study's page. It is a package of its own, so that a change to it refits no model."""
