"""Many tables at once: the group's fit, what moves it, and how well the model does."""
