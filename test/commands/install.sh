# shellcheck shell=bash disable=SC2154 # variables come from support/
# Each way to install, the man pages and the completion.
. "$root/test/support/system.sh"

as_user() {
    local become=()
    [[ $EUID != 0 ]] || become=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
    "${become[@]}" env -i PATH="$PATH" HOME="$PWD" TMPDIR="$TMPDIR" "$@"
}

# Makes ./user, with an4 in it, and puts what the checkout's program makes of that in ./reference.
make_user() {
    [[ -e $root/.git ]] || skip "needs a git checkout"
    need_real_corpus an4
    mkdir -m 777 user
    cp -r "$corpus" user/an4
    expect_status 0 "$amtrain" train user/an4 -o reference --set recipe=fast
}

# expect_trains_an4 BIN: both programs, by their names alone.
expect_trains_an4() {
    local program PATH=$1:$PATH
    for program in amtrain amtrain-job; do
        [[ $(command -v $program) -ef $1/$program ]]
        expect_status 0 as_user env -C user AMTRAIN_RANKS_PER_NODE=2 $program train an4 -o $program --set recipe=fast
        expect_same_model reference user/$program
    done
    expect_json user/amtrain-job/status.json '.ranks | length == 2'
    rm -r user/amtrain user/amtrain-job
}

test_from_the_tarball_and_from_its_package() {
    isolate
    borrow_system
    make_user
    make -s -C "$root" dist BUILD="$PWD/user"
    as_user tar -xf user/amtrain-*.tar.gz -C user
    mv user/amtrain-*/ user/source
    expect_status 2 as_user make -s -j"$(nproc)" -C user/source CFLAGS=-O1 install
    expect_text "Cannot write to /usr/local: run 'sudo make install'"
    as_user make -s -C user/source install PREFIX="$PWD/user/a prefix"
    as_user make -s -C user/source deb
    mv user/source/build/amtrain_*.deb package.deb
    rm -r user/source
    expect_trains_an4 "$PWD/user/a prefix/bin"

    rm -r "user/a prefix"
    dpkg --install package.deb
    [[ $(dpkg-query -W -f '${Depends}' amtrain) == *libsndfile*openmpi-bin ]]
    expect_status 0 dpkg --verify amtrain
    expect_no_text '/usr/bin'
    expect_trains_an4 /usr/bin
    dpkg --remove amtrain
    [[ ! -e /usr/bin/amtrain && ! -e /usr/share/doc/amtrain ]]
}

test_from_a_clone_with_clang_and_the_same_bytes() {
    make_user
    git clone -q "file://$root" user/source
    git -C "$root" diff HEAD --binary | git -C user/source apply --allow-empty
    chmod -R a+rwX user/source
    as_user make -s -j"$(nproc)" -C user/source CC=clang WERROR=1 install PREFIX="$PWD/user/prefix"
    rm -rf user/source
    grep -q 'clang version' user/prefix/bin/amtrain
    expect_trains_an4 "$PWD/user/prefix/bin"

    need_small_corpus
    local setting
    for setting in recipe=best recipe=sphinxtrain model.type=ptm run.kernel=portable; do
        expect_status 0 "$amtrain" train "$small" -o "gcc-$setting" --set $setting --set train.max_passes=2
        expect_status 0 user/prefix/bin/amtrain train "$small" -o "clang-$setting" --set $setting --set train.max_passes=2
        expect_same_model "gcc-$setting" "clang-$setting"
    done
}

test_destdir_holds_all_and_uninstall_takes_just_that() {
    local where=(DESTDIR="$PWD/a stage" PREFIX=/opt/speech) top="a stage/opt/speech" file
    mkdir -p "$top/bin"
    touch "$top/bin/other"
    make_here install "${where[@]}"
    for file in bin/amtrain{,-job} share/man/man1/amtrain{,-job}.1 share/bash-completion/completions/amtrain{,-job} \
        share/doc/amtrain/{README.md,COPYING,docs/corpus.md,conf/example.yaml}; do
        [[ -s $top/$file ]]
    done
    expect_status 2 make_here install PREFIX=\~/.local
    expect_text 'HOME in place of ~'
    make_here uninstall "${where[@]}"
    [[ $(find "a stage" ! -type d) == "$top/bin/other" ]]
}

test_man_pages_have_every_word_of_the_help() {
    local program
    for program in "$amtrain" "$job"; do
        LC_ALL=C MANWIDTH=1000 man --warnings -l "${amtrain%/*}/${program##*/}.1" >page 2>warnings
        expect_no_text . warnings
        expect_text "^ +${program##*/} - [a-z]+s " page
        "$program" --help | tr -d '`' | sed '/^[^ ].*:$/d' | tr -s ' \n' '\n' | grep . >said
        sed -n '/^DESCRIPTION/,/^SEE ALSO/{/^ /p}' page | tr -s ' \n' '\n' | grep . | diff said -
    done
}

# expect_offer 'WORDS' WORD...: what a tab offers after the program and these words.
expect_offer() {
    local offer
    # shellcheck disable=SC2016 # expanded by the inner shell
    offer=$(PATH=${amtrain%/*}:$PATH bash -c '
        . /usr/share/bash-completion/bash_completion
        . "$0"
        compopt() { :; }
        COMP_LINE=$* COMP_POINT=${#COMP_LINE} COMP_WORDS=()
        for word; do
            [[ $word == *=* ]] && COMP_WORDS+=("${word%%=*}" = ${word#*=}) || COMP_WORDS+=("$word")
        done
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        $(complete -p "$1" | sed "s/.*-F //; s/ .*//") "$1"
        printf "%s\n" "${COMPREPLY[@]}" | sort | xargs' "$root/packaging/completion.bash" "${@:2}")
    [[ $offer == "$1" ]] || fail "after '${*:2}', expected '$1', got '$offer'"
}

test_completion() {
    export LC_ALL=C
    mkdir pictures
    touch project.yaml pears.txt
    expect_offer 'accumulate adapt align' amtrain a
    expect_offer 'status stop' amtrain-job -o out st
    expect_offer '--model' amtrain align p --m
    expect_offer '--out' amtrain align p --o
    expect_offer 'pictures project.yaml' amtrain train p
    expect_offer 'pictures' amtrain train project -o p
    expect_offer 'pictures' amtrain train project --model p
    expect_offer 'ptm' amtrain train project --set model.type=p
    expect_offer 'no yes' amtrain train project --set model.skips=
    expect_offer 'auto' amtrain train project --set model.senones=
    expect_offer 'pears.txt' amtrain train project --set corpus.dictionary=pe
    expect_offer "$("$amtrain" --reference | sed -n 's/^| \x60\([a-z_.]*\). |.*/\1=/p' | sort | xargs)" amtrain doctor --set ''
}
