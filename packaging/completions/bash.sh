# Completion of pmulab for bash-completion.
# shellcheck shell=bash disable=SC2154 # the tables set these variables

# `_pmulab_describe SUBCOMMAND` sets `specs`, which holds --OPTION or --OPTION:KIND for each, and the operands' kinds.
# @GENERATED@

# Usage: _pmulab_offer PREFIX WORD...
# Offers PREFIX with each WORD that goes on from what was typed. A fixture's names are never expanded.
_pmulab_offer() {
	local prefix=$1 word
	shift
	for word; do
		[[ $prefix$word == "$cur"* && $word != *[^[:alnum:]_.:/=,@+-]* ]] && COMPREPLY+=("$prefix$word")
	done
}

# Asks the program for names of these kinds, on the fixture of the command line if it names one.
_pmulab_offer_names() {
	local program=${words[0]} names
	mapfile -t names < <("${program/#\~\//$HOME/}" list --json ${fixture:+--fixture "${fixture/#\~\//$HOME/}"} "$@" 2>/dev/null |
		sed -nE '/"MetricGroup"/s/;/\n/g; s/^\s*"(EventName|EventAlias|MetricName|MetricGroup)": "(.*)",?$/\2/p' | grep .)
	_pmulab_offer "${cur%"${cur##*[,\{]}"}" "${names[@]}"
	__ltrim_colon_completions "$cur"
}

_pmulab_offer_kind() {
	case $1 in
	events)
		_pmulab_offer_names hw sw cache pmu
		_pmulab_offer_names tracepoint # fails for most users
		;;
	metrics) _pmulab_offer_names metric ;;
	filter) _pmulab_offer_names && _pmulab_offer '' hw sw cache pmu tracepoint metric metricgroup ;;
	fixture) _filedir && _pmulab_offer '' "${_pmulab_machines[@]}" ;;
	command) compopt -o filenames && mapfile -t COMPREPLY < <(compgen -c -- "$cur") ;;
	file) _filedir ;;
	pid) _pids ;;
	esac
}

# Offers the next word of each subcommand whose name begins with $1.
_pmulab_offer_subcommands() {
	local name
	for name in "${_pmulab_subcommands[@]%%:*}"; do
		[[ $name == "$1"* ]] && name=${name#"$1"} && _pmulab_offer '' "${name%% *}"
	done
}

# Sets `kind` to what the option $1 takes, which may end a cluster such as -ae. Fails if it takes nothing.
_pmulab_takes() {
	local option=$1 spec
	if [[ $option =~ ^-([[:alpha:]])([[:alpha:]]+)$ ]]; then
		local first=${BASH_REMATCH[1]} rest=${BASH_REMATCH[2]}
		! _pmulab_takes "-$first" && _pmulab_takes "-$rest"
		return
	fi
	for spec in "${specs[@]}"; do
		[[ $spec == "$option":* ]] && kind=${spec#*:} && return
	done
}

# Hands over to the completion of the command that begins at words[$1]. In COMP_WORDS, = and : split words.
_pmulab_hand_over() {
	local IFS='' offset=0 before
	before=${words[*]:0:$1}
	while [[ $before ]] && ((offset < COMP_CWORD)); do
		before=${before#"${COMP_WORDS[offset++]}"}
	done
	IFS=$' \t\n'
	_command_offset "$offset"
}

# Completes the arguments of the subcommand that was last described, which begin at words[$1].
_pmulab_arguments() {
	local i kind
	for ((i = $1; i < cword; i++)); do
		case ${words[i]} in
		--fixture) fixture=${words[i + 1]} ;;&
		--fixture=*) fixture=${words[i]#*=} ;;
		--)
			if [[ $after_dashes == command ]]; then
				_pmulab_hand_over $((i + 1))
			elif _pmulab_describe "$after_dashes"; then
				_pmulab_arguments $((i + 1))
			else
				_pmulab_offer_kind "$after_dashes"
			fi
			return
			;;
		-?*) _pmulab_takes "${words[i]}" && ((++i == cword)) && { _pmulab_offer_kind "$kind"; return; } ;;
		*)
			$operand_ends_options && { _pmulab_hand_over "$i"; return; }
			[[ $operand == fixture ]] && fixture=${words[i]}
			;;
		esac
	done
	case $cur in
	--*=*) _pmulab_takes "${cur%%=*}" && cur=${cur#*=} && _pmulab_offer_kind "$kind" ;;
	-*) _pmulab_offer '' "${specs[@]%%:*}" ;;
	*) _pmulab_offer_kind "$operand" ;;
	esac
}

_pmulab() {
	# shellcheck disable=SC2034 # _init_completion sets prev
	local cur prev words cword fixture='' specs operand after_dashes operand_ends_options
	_init_completion -n =: || return
	if ((cword == 1)) || [[ $cword == 2 && ${words[1]} == help ]]; then
		_pmulab_offer_subcommands ''
		_pmulab_offer '' help --help --version
	elif ((cword > 2)) && _pmulab_describe "${words[1]} ${words[2]}"; then
		_pmulab_arguments 3
	else
		_pmulab_describe "${words[1]}" && _pmulab_arguments 2
		((cword > 2)) || _pmulab_offer_subcommands "${words[1]} "
	fi
	return 0
}

complete -F _pmulab pmulab
