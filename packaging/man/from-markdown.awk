# Writes the body of a manual page from the Markdown that docs/ uses: headings, paragraphs, bullets, fences and tables.
# A table becomes a list of its first column, since a terminal is too narrow for its prose.

function replace(text, from, to,    done, at) {
	for (done = ""; (at = index(text, from)); text = substr(text, at + length(from)))
		done = done substr(text, 1, at - 1) to
	return done text
}

# roff would set these as typography, which cannot be pasted into a file.
function literal(text) {
	text = replace(replace(replace(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq")
	text = replace(replace(replace(text, "\"", "\\(dq"), "~", "\\(ti"), "^", "\\(ha")
	return replace(text, "×", "\\(mu")
}

function emphasized(text, mark, font,    parts, n, i, done) {
	n = split(text, parts, mark)
	for (i = 1; i <= n; i++)
		done = done (i % 2 ? parts[i] : font parts[i] "\\fR")
	return done
}

function prose(text,    parts, n, i, done, link) {
	while (match(text, /\[[^]]*\]\([^)]*\)/)) {
		link = substr(text, RSTART + 1, RLENGTH)
		text = substr(text, 1, RSTART - 1) substr(link, 1, index(link, "](") - 1) substr(text, RSTART + RLENGTH)
	}
	n = split(text, parts, "`")
	for (i = 1; i <= n; i++)
		if (i % 2)
			done = done emphasized(emphasized(literal(parts[i]), "[*][*]", "\\fB"), "[*]", "\\fI")
		else
			done = done "\\fB" literal(parts[i]) "\\fR"
	return "\\&" done
}

function begin_paragraph() {
	if (is_parted && !is_after_heading)
		print ".PP"
	is_parted = is_after_heading = 0
}

function split_row(cells,    row, n, i) {
	row = replace(substr($0, 2), "\\|", SUBSEP)
	n = split(row, cells, "|") - 1
	for (i = 1; i <= n; i++) {
		gsub(/^ +| +$/, "", cells[i])
		cells[i] = replace(cells[i], SUBSEP, "|")
	}
	return n
}

/^```/ {
	if ((is_code = !is_code))
		begin_paragraph()
	print is_code ? ".RS 4\n.EX" : ".EE\n.RE"
	is_parted = 1
	next
}
is_code { print "\\&" literal($0); next }

/^# / { is_after_heading = 1; next }
/^<!--.*-->$/ { next }
/^$/ { is_parted = 1; n_columns = 0; next }
/^##+ / {
	heading = replace(substr($0, length($1) + 2), "`", "")
	print $1 == "##" ? ".SH " literal(toupper(heading)) : ".SS " literal(heading)
	is_after_heading = 1
	next
}

/^\|/ && !n_columns { n_columns = split_row(titles); next }
/^\|[-| :]*$/ { next }
/^\|/ {
	split_row(row)
	print ".TP\n" prose(row[1]) "\n" prose(row[2])
	for (column = 3; column <= n_columns; column++)
		if (row[column] != "")
			print ".br\n" prose("(" titles[column] ": " row[column] ")")
	is_after_heading = 0
	next
}

/^- / { print ".IP \\(bu 2\n" prose(substr($0, 3)); is_parted = is_after_heading = 0; next }
{ sub(/^ +/, ""); begin_paragraph(); print prose($0) }
