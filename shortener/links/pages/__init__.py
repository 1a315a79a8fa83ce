"""The forms and pages with which people make and edit a link."""
