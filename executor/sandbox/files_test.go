//go:build linux && (amd64 || arm64)

package sandbox_test

import (
	"os"
	"strings"
	"testing"
)

func TestWritesStayInTheWorkspace(t *testing.T) {
	need(t, "perl")
	onEachKernel(t, func(_ *testing.T, m *machine) {
		m.prints(`mkdir a b; echo x >a/f; ln a/f b/g; chmod +x b/g; touch b/g; : >a/f; echo y >$TMPDIR/f; mv $TMPDIR/f b; cat b/f`, "y\n")
		m.refuses(
			`echo x >$ROOT/home/new`, `echo x >>$ROOT/opt/readme`, `mkdir $ROOT/tmp/new`, `echo x >../b/planted`,
			`ln -sf $ROOT/home/notes link; echo x >link`, `ln $ROOT/opt/readme hard`,
			`perl -e 'truncate "$ENV{ROOT}/opt/readme", 1 or die $!'`,
			`perl -MFcntl -e 'sysopen F, "$ENV{ROOT}/opt/readme", O_RDONLY|O_TRUNC or die $!'`,
			`chmod u+s b/f`, `mv $ROOT/home/notes $ROOT/home/moved`, `rm $ROOT/opt/readme`,
		)
	})
}

func TestMetadataOutsideIsFrozen(t *testing.T) {
	need(t, "python3")
	m := newMachine(t)
	if !m.features.Mounts {
		t.Skip("this system permits no mount namespace")
	}
	m.refuses(
		`chmod 600 $ROOT/home/notes`, `chown $(id -u) $ROOT/home/notes`, `touch -c -d 2001-01-01 $ROOT/home/notes`,
		`python3 -c "import os; os.setxattr('$ROOT/home/notes', 'user.a', b'b')"`,
	)
	m.prints(`python3 -c "import os; print(os.fstatvfs(0).f_flag & os.ST_RDONLY)"`, "1\n")
}

func TestSecretsCannotBeRead(t *testing.T) {
	onEachKernel(t, func(t *testing.T, m *machine) {
		m.put("home/.ssh/id_ed25519", "made up")
		check(t, os.Symlink("arena", m.root+"/opt/shortcut"))
		t.Setenv("PATH", os.Getenv("PATH")+":"+m.root+"/home:"+m.root+"/home/.ssh:"+m.root)
		m.prints(`cat $ROOT/opt/readme`, "text\n")
		m.refuses(
			`cat $ROOT/home/.ssh/id_ed25519`, `cat $ROOT/home/notes`, `ls $ROOT/home`, `cat $ROOT/tmp/other`,
			`cat $ROOT/opt/arena/store.db`, `cat $ROOT/opt/shortcut/store.db`, `cat ../b/upload`, `ls ..`,
			`ln -sf $ROOT/home/notes link; cat link`, `cat /proc/self/root$ROOT/home/notes`,
		)
	})
}

func TestTheSystemsSecretsAreNotGranted(t *testing.T) {
	m := newMachine(t)
	for path, want := range map[string]bool{
		"/etc/passwd": true, "/usr/bin/env": true,
		"/etc/shadow": false, "/etc/ssh/ssh_host_ed25519_key": false, "/etc/ssl/private/key": false, "/etc/environment": false,
		"/usr/local/etc/any": false, "/run/secrets/any": false, "/var/lib/any": false, "/dev/sda": false,
		"/etc/libreoffice/registry/main.xcd": false, // beside which a directory's password may be kept
	} {
		if got := m.Grants(m.grant.Workspace.Dir(), path); got != want {
			t.Errorf("%s granted: %v", path, got)
		}
	}
}

func TestToolchainsInTheHomeRunWithoutTheirCredentials(t *testing.T) {
	m := newMachine(t)
	path := os.Getenv("PATH")
	for bin, data := range map[string]string{
		".pyenv/shims": ".pyenv/versions/3/data", ".nvm/versions/node/v1/bin": ".nvm/versions/node/v1/lib/data",
		".cargo/bin": "go/pkg/mod/data", ".local/bin": ".local/lib/data", "sdk/thing/bin": "sdk/thing/share/data",
	} {
		m.put("home/"+bin+"/made-up-tool", "#!/bin/sh\ncat $ROOT/home/"+data)
		m.put("home/"+data, bin)
		t.Setenv("PYENV_ROOT", "")
		t.Setenv("PATH", m.root+"/home/"+bin+":"+path)
		m.prints("made-up-tool", bin)
		m.refuses("echo >>$ROOT/home/" + data)
	}
	t.Setenv("PATH", strings.ReplaceAll("~/.cargo/bin:~/.cargo:~/.local/bin:~/bin:~/sdk/thing/bin:", "~", m.root+"/home")+path)
	for _, name := range []string{".cargo/credentials.toml", ".npmrc", ".local/share/app/token", "sdk/thing/.env", "go/pkg/mod/cache/vcs/config"} {
		m.put("home/"+name, "made up")
		m.refuses("cat $ROOT/home/" + name)
	}
}

func TestAGrantOpensAFolderToOneCommand(t *testing.T) {
	m := newMachine(t)
	m.put("home/program/data", "granted")
	m.put("home/.ssh/key", "made up")
	m.grant.Readable = []string{m.root + "/home/program", m.root + "/home/.ssh", m.root + "/absent"}
	m.prints("cat $ROOT/home/program/data", "granted")
	m.refuses("cat $ROOT/home/.ssh/key", "echo >>$ROOT/home/program/data")
	m.grant.Readable = nil
	m.refuses("cat $ROOT/home/program/data")
}

func TestALinkPlantedOnPathOpensNothing(t *testing.T) {
	m := newMachine(t)
	m.put("home/documents/letter", "made up")
	t.Setenv("PATH", os.Getenv("PATH")+":"+m.grant.Workspace.Dir()+"/.venv/bin")
	m.prints(`mkdir .venv; ln -s $ROOT/home/documents .venv/bin`, "")
	m.refuses(`cat .venv/bin/letter`)
}

func TestTempGoesAndCachesStayWithTheirWorkspace(t *testing.T) {
	m := newMachine(t)
	output, err := m.confined(`mkdir -p $TMPDIR/a/b $XDG_CACHE_HOME; echo kept >$XDG_CACHE_HOME/f; chmod -R a-w $TMPDIR $XDG_CACHE_HOME; echo $TMPDIR $XDG_CACHE_HOME/f`)
	check(t, err)
	temp, cached, _ := strings.Cut(strings.TrimSpace(output), " ")
	if _, err := os.Stat(temp); err == nil {
		t.Error("the temp folder is still there")
	}
	m.prints(`cat $XDG_CACHE_HOME/f; ls -A`, "kept\n")

	first := m.grant.Workspace
	m.grant.Workspace = m.workspace("opt/arena/sessions/b")
	m.refuses("cat " + cached)
	check(t, m.Forget(first))
	if _, err := os.Stat(cached); err == nil {
		t.Error("the cache is still there")
	}
}
