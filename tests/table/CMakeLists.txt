flotilla_test(table flotilla_table)
