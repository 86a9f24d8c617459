"""Drop-downs for the Processing dialogs."""
