flotilla_add_subfolders()
