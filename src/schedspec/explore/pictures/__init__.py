"""Pictures as plain SVG: no script, light and dark, and readable without colour."""
