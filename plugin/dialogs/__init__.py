"""Drop-downs for the Processing dialogs. Only an open dialog imports them."""
