# Usage: awk -f settings.awk restante.conf restante.conf.5.in
# Puts the settings file's entries, each with the comment above it, in place of @settings@.

function roff(text) {
    gsub(/-/, "\\-", text)
    return text
}

FILENAME == ARGV[2] {
    printf "%s", $0 == "@settings@" ? entries : $0 "\n"
    next
}

/^\[/ { section = substr($0, 2, length($0) - 2) }
/^$/ { comment = "" }
/^# / { comment = comment substr($0, 3) "\n" }
/^#[a-z]/ {
    entries = entries ".TP\n.BR " roff(section "." substr($1, 2) " \" = " $3 "\"\n" comment)
}
