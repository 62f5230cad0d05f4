package trial

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"harness/internal/argv"
	"harness/internal/dataset"
	"harness/internal/process"
	"harness/internal/record"
	"harness/internal/testbed"
)

// maxFiles bounds the files that a host reports, and so the size of a run.
const maxFiles = 2000

// namedPrograms lists what makes a configuration's numbers on this machine. A guest's programs are part of its image.
func (b *Bench) namedPrograms(config dataset.Config) (names []string) {
	programs := b.hostPrograms()
	if programs == nil {
		return nil
	}
	for _, hook := range slices.Concat(b.experiment.Hooks.BeforeCampaign, b.experiment.Hooks.BeforeTrial) {
		programs = append(programs, hook.Run)
	}
	bindings := argv.Bind(b.experiment.Space, config, 0, ".")
	for _, p := range programs {
		args := bindings.Args(p)
		if !strings.Contains(args[0], "/") || filepath.IsAbs(args[0]) {
			names = append(names, args[0])
		}
		// A path in a later argument may be a script, a program that a shell runs, or one that a hook copies.
		for _, arg := range args[1:] {
			for _, word := range append(strings.FieldsFunc(arg, endsWord), arg) {
				if filepath.IsAbs(word) {
					names = append(names, word)
				}
			}
		}
	}
	return names
}

func endsWord(r rune) bool { return strings.ContainsRune(" \t\n\"'`;|&()<>=", r) }

// programDigests identifies the programs that the configurations name, as they are now.
// It goes by the name, and so sees a link that now leads to another version.
func (b *Bench) programDigests(configs []dataset.Config, skip func(path string, info fs.FileInfo) bool) record.Digests {
	digests, seen := record.Digests{}, map[string]bool{}
	for _, config := range configs {
		for _, name := range b.namedPrograms(config) {
			if seen[name] {
				continue
			}
			seen[name] = true
			path, _ := testbed.FindProgram(name) // A script that an interpreter runs need not be executable.
			if info, err := os.Stat(path); err != nil || testbed.IsHostSetting(path) || !testbed.IsCode(path) || skip(path, info) {
				continue
			}
			if digest, err := b.identities.Digest(path); err == nil {
				digests[name] = digest
			}
		}
	}
	return digests
}

// startingPrograms leaves out what may prove to be a trial's output, such as the file after a compiler's -o.
func (b *Bench) startingPrograms() record.Digests {
	return b.programDigests(b.experiment.Configs, func(_ string, info fs.FileInfo) bool { return b.machine.UserCanWrite(info) })
}

// madeByTrial is false for what before_campaign builds, which must come out the same at each start.
func (b *Bench) madeByTrial(path string, info fs.FileInfo) bool {
	return b.identities.IsOutput(path, info) && testbed.ChangedSince(info, b.baseMade)
}

// identify gives a run the digests of its programs, and of the files that they opened since a time.
func (b *Bench) identify(result *Result, opened []process.OpenedFile, began time.Time) error {
	for _, file := range opened {
		if now, ok := b.dependency(file); ok && testbed.ChangedSince(now, began) {
			return record.Invalidate(file.Path + " changed during the run; leave the files that a campaign uses alone until it ends")
		}
	}
	result.Files = b.programDigests([]dataset.Config{result.Config}, b.madeByTrial)
	return b.digestOpened(result.Files, opened)
}

// dependency is a file as it is now, unless it has gone, is the host's own, or is one that the experiment writes.
func (b *Bench) dependency(file process.OpenedFile) (_ fs.FileInfo, ok bool) {
	now, err := os.Stat(file.Path)
	ok = err == nil && now.Mode().IsRegular() && !testbed.IsHostSetting(file.Path)
	return now, ok && !b.identities.IsOutput(file.Path, file) && !b.identities.IsOutput(file.Path, now)
}

func (b *Bench) digestOpened(into record.Digests, opened []process.OpenedFile) error {
	// Code comes before data, should there be too many files.
	var code, data []string
	for _, file := range opened {
		switch _, ok := b.dependency(file); {
		case !ok:
		case testbed.IsCode(file.Path):
			code = append(code, file.Path)
		default:
			data = append(data, file.Path)
		}
	}
	added := 0
	for _, path := range slices.Concat(code, data) {
		if _, known := b.reported[path]; !known {
			if added++; len(b.reported)+added > maxFiles {
				continue
			}
		}
		digest, err := b.identities.Digest(path)
		if err != nil {
			return fmt.Errorf("cannot identify a file that the experiment uses: %w", err)
		}
		into[path] = digest
	}
	return nil
}

// reportFiles leaves a run the files that are new or changed, which the campaign compares with those
// of its earlier runs. A run with a fault has none, so that a program which has only failed may be mended.
func (b *Bench) reportFiles(result *Result) {
	files := record.Digests{}
	if result.Fault == nil {
		maps.Copy(files, b.hookFiles)
		maps.Copy(files, result.Files)
	}
	maps.DeleteFunc(files, func(name, digest string) bool { return b.reported[name] == digest })
	maps.Copy(b.reported, files)
	result.Files = files
}
