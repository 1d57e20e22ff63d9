"""The study's config: its schema, its presets, reading it, and a starter to edit."""
