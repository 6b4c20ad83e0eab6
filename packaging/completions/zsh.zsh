#compdef pmulab

# `_pmulab_describe SUBCOMMAND` sets `specs`, as _arguments takes them, and the operands' kinds.
# Each kind of word has a function _pmulab_KIND.
# @GENERATED@

# Asks the program for names of these kinds, on the fixture of the command line if it names one.
_pmulab_names() {
	local what=$1 chosen=${(Q)${opt_args[--fixture]:-$fixture}}
	local -a names on expl
	shift
	[[ -z $chosen ]] || on=(--fixture ${chosen/#\~\//$HOME/})
	names=(${(f)"$(${program/#\~\//$HOME/} list --json $on "$@" 2>/dev/null |
		sed -nE '/"MetricGroup"/s/;/\n/g; s/^\s*"(EventName|EventAlias|MetricName|MetricGroup)": "(.*)",?$/\2/p')"})
	compset -P '*[,{]'
	_wanted ${what}s expl $what compadd -r ', ' -S ' ' -a names
}

# Listing tracepoints fails for most users, so it is asked for apart.
_pmulab_events() { _alternative 'events: :{_pmulab_names event hw sw cache pmu}' 'tracepoints: :{_pmulab_names tracepoint tracepoint}' }
_pmulab_metrics() { _pmulab_names metric metric }
_pmulab_filter() { _alternative 'kinds:kind:(hw sw cache pmu tracepoint metric metricgroup)' 'names: :{_pmulab_names name}' }
_pmulab_fixture() { _alternative "machines:ready machine:($_pmulab_machines)" 'files:fixture:_files' }
_pmulab_command() { _alternative 'commands:command:_command_names -e' }
_pmulab_file() { _files }
_pmulab_pid() { _pids }
_pmulab_nothing() { _message 'a value' }

# Offers the next word of each subcommand whose name begins with $1.
_pmulab_next_word() {
	local entry
	local -a next
	for entry in ${(M)_pmulab_subcommands:#$1*}; do
		entry=${entry#$1}
		[[ ${entry%%:*} != *' '* ]] || entry=${entry%% *}
		[[ $entry != *:* && -n ${(M)next:#$entry:*} ]] || next+=($entry)
	done
	_describe subcommand next
}

# Usage: _pmulab_from N FUNCTION
# Calls FUNCTION as if the line began at words[N]. zsh puts the line back when we return.
_pmulab_from() {
	shift $(($1 - 1)) words
	((CURRENT -= $1 - 1))
	$2
}

# Completes the arguments of the subcommand that was last described, whose last word is words[1].
_pmulab_arguments() {
	local dashes=${words[(i)--]}
	if ((dashes < CURRENT)) && [[ $after_dashes != $operand ]]; then
		fixture=${words[dashes - 1]}
		if _pmulab_describe $after_dashes; then
			words[dashes]=$after_dashes
			_pmulab_from $dashes _pmulab_arguments
		else
			_pmulab_from $((dashes + 1)) _normal
		fi
	elif $operand_ends_options; then
		_arguments -s -S -A '-*' $specs '*::command: _normal'
	else
		_arguments -s -S $specs "*: :_pmulab_$operand"
	fi
}

_pmulab() {
	local program=${(Q)words[1]} fixture operand after_dashes operand_ends_options ret=1
	local -a specs
	if ((CURRENT == 2)) || [[ $CURRENT == 3 && $words[2] == help ]]; then
		_pmulab_next_word '' && ret=0
		compadd -- help --help --version && ret=0
	elif ((CURRENT > 3)) && _pmulab_describe "$words[2] $words[3]"; then
		_pmulab_from 3 _pmulab_arguments && ret=0
	else
		((CURRENT == 3)) && _pmulab_next_word "$words[2] " && ret=0
		_pmulab_describe "$words[2]" && _pmulab_from 2 _pmulab_arguments && ret=0
	fi
	return ret
}

_pmulab "$@"
