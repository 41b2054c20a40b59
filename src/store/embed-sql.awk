# Turns a .sql file into a C header. Each statement starts at a line "-- name: NAME" and becomes
# sql_NAME. Other comments that start a line are left out.

function finish() {
    if (open)
        print "};"
}

BEGIN { print "/* Generated from the .sql file of the same name. */\n#include \"store/store.h\"" }

/^-- name: / {
    finish()
    open = 1
    printf "static const struct store_sql sql_%s = {\"%s\",\n", $3, $3
    next
}

/^--/ || /^$/ { next }

{
    gsub(/["\\]/, "\\\\&")
    printf "    \"%s\\n\"\n", $0
}

END { finish() }
