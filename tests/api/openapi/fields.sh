#!/bin/sh
# A field whose member has the wrong type must not compile.
set -eu

# compiles FIELD-TYPE MEMBER-TYPE
compiles() {
    printf '#include "call/field.h"\nstruct r { %s m; };\nconst struct field f = FIELD("m", %s, r, m, "");' \
        "$2" "$1" | cc -std=c11 -fsyntax-only -I"$RESTANTE_SOURCE/src" -x c - 2>/dev/null
}

# holds FIELD-TYPE RIGHT-TYPE WRONG-TYPE
holds() {
    if ! compiles "$1" "$2" || compiles "$1" "$3"; then
        echo "not ok - $1 must take $2 and refuse $3"
        exit 1
    fi
    echo "ok - $1 takes $2 and refuses $3"
}

holds INTEGER int64_t int
holds BOOLEAN bool int64_t
holds NAME 'const char *' 'struct bytes'
holds JSON 'struct bytes' 'const char *'
holds CHOICE 'enum name_kind' bool
holds PATTERNS 'struct name_list' 'struct bytes'
