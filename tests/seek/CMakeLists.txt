flotilla_test(seek flotilla_findings)
add_dependencies(seek_test flotilla)
