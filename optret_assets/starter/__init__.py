"""What `optret init` does: recognise files, write their settings, and survey what they hold."""
