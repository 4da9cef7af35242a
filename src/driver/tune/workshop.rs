//! Builds the user's program under given settings, and puts any of those builds in place to be run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use object::{Object, ObjectSection};

use super::child::{self, Ended};
use super::receipts::{self, Receipts};
use super::search::Fault;
use super::settings::{BuildSettings, Settings};
use super::{cannot_tune, ending, last_words};
use crate::driver::arguments::style;
use crate::driver::report::{Failure, Result, reason};

/// Each is a program and its arguments.
pub struct Commands {
    pub clean: Option<Vec<OsString>>,
    pub build: Vec<OsString>,
    pub run: Vec<OsString>,
}

struct Build {
    settings: BuildSettings,
    /// Of all that was linked.
    hash: blake3::Hash,
}

pub struct Workshop<'a> {
    commands: &'a Commands,
    folder: &'a Path,
    /// Those of the default's build.
    pub receipts: Receipts,
    time_limit: Option<Duration>,
    builds: Vec<Build>,
    /// Whether a copy of what was linked can stand for a build. If not, each change of settings builds again.
    pub swaps: bool,
    /// The settings of the objects, and of the program. None after a failure.
    built: Option<BuildSettings>,
    installed: Option<BuildSettings>,
}

impl<'a> Workshop<'a> {
    /// Builds the default.
    pub fn open(commands: &'a Commands, folder: &'a Path) -> Result<Self> {
        let (receipts, time_limit, builds, built, installed) = Default::default();
        let mut workshop =
            Self { commands, folder, receipts, time_limit, builds, swaps: false, built, installed };
        let (ended, receipts) = workshop.make(&BuildSettings::default())?;
        if let Some(ending) = ending(&ended) {
            let failure =
                cannot_tune(format!("the build {ending}, with no setting changed"), "mend the build first");
            return Err(Failure::with_output(failure, [ended.stdout, ended.stderr].concat()));
        }
        if receipts.compiled.is_empty() || receipts.linked.is_empty() {
            let step = if receipts.compiled.is_empty() { "compiled" } else { "linked" };
            let help = "build with targetdp-cc, as in `make CC=targetdp-cc`; if the build found nothing to do, name a \
                        command that cleans with --tune-clean";
            return Err(cannot_tune(format!("the build {step} nothing with targetdp-cc"), help).into());
        }
        if receipts.is_checked {
            let message = "the build is for --target=check, whose times mean nothing".into();
            return Err(cannot_tune(message, "tune for the target on which the program will run").into());
        }
        // A new processor flag also builds the runtime anew.
        workshop.time_limit = Some(20 * ended.time + Duration::from_secs(300));
        workshop.swaps = receipts.linked.iter().all(|path| path.is_file());
        workshop.receipts = receipts;
        workshop.keep(&BuildSettings::default())?;
        Ok(workshop)
    }

    pub fn has(&self, settings: &BuildSettings) -> bool {
        self.builds.iter().any(|build| build.settings == *settings)
    }

    pub fn build(&mut self, settings: &BuildSettings) -> Result<Option<Fault>> {
        if let Some(fault) = self.rebuild(settings)? {
            return Ok(Some(fault));
        }
        self.keep(settings)
    }

    /// Makes the run command find this build.
    pub fn install(&mut self, settings: &BuildSettings) -> Result<Option<Fault>> {
        if self.installed.as_ref() == Some(settings) {
            return Ok(None);
        }
        let Some(build) = self.builds.iter().position(|it| it.settings == *settings).filter(|_| self.swaps)
        else {
            return self.rebuild(settings);
        };
        self.uninstall();
        for (number, path) in self.receipts.linked.iter().enumerate() {
            fs::copy(self.copy(build, number), path).map_err(|error| cannot_copy(path, &error))?;
        }
        self.installed = Some(settings.clone());
        Ok(None)
    }

    /// Removes what was linked, of which there are copies.
    pub fn uninstall(&mut self) {
        self.receipts.linked.iter().for_each(|path| crate::driver::cleanup::remove_ordinary_file(path));
        self.installed = None;
    }

    /// Leaves the user's files as their own build would. Gives whether that worked.
    pub fn restore(&mut self, has_objects: bool) -> bool {
        let default = BuildSettings::default();
        let is_stale = has_objects && self.built.as_ref() != Some(&default);
        matches!(if is_stale { self.rebuild(&default) } else { self.install(&default) }, Ok(None))
    }

    fn rebuild(&mut self, settings: &BuildSettings) -> Result<Option<Fault>> {
        let (ended, receipts) = self.make(settings)?;
        if let Some(ending) = ending(&ended) {
            let text = String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).into_owned();
            let error = text.lines().find(|line| is_error(line)).map(|line| format!(": {}", line.trim()));
            let evidence =
                format!("the build {ending}{}", error.unwrap_or_else(|| last_words(text.as_bytes())));
            return Ok(Some(Fault::Failed("does not build", evidence)));
        }
        let mut missed = self.receipts.compiled.difference(&receipts.compiled);
        if let Some(path) = missed.next().or(self.receipts.linked.difference(&receipts.linked).next()) {
            let help = "name a command that cleans with --tune-clean, and turn off any cache of the compiler's output";
            return Err(
                cannot_tune(format!("the build did not make `{}` again", path.display()), help).into()
            );
        }
        Ok(None)
    }

    fn make(&mut self, settings: &BuildSettings) -> Result<(Ended, Receipts)> {
        (self.built, self.installed) = (None, None);
        let file = self.folder.join("receipts");
        fs::write(&file, "").map_err(|error| cannot_copy(&file, &error))?;
        let nothing = Path::new("/dev/null");
        let mut build = command(&self.commands.build, settings);
        build.env(receipts::VARIABLE, &file);
        if let Some(words) = &self.commands.clean {
            let ended = self.start(command(words, settings), nothing, self.time_limit)?;
            if let Some(ending) = ending(&ended) {
                let failure = cannot_tune(
                    format!("the command that cleans {ending}"),
                    "mend it, or end it with `|| true`",
                );
                return Err(Failure::with_output(failure, ended.stderr));
            }
        } else {
            // make's own flags come first in this variable, and its assignments last.
            let mut flags = OsString::from("-B ");
            let own = std::env::var_os("MAKEFLAGS").unwrap_or_default();
            if own.as_encoded_bytes().first().is_some_and(u8::is_ascii_alphabetic)
                && !has_assignment_first(&own)
            {
                flags = "B".into();
            }
            flags.push(own);
            build.env("MAKEFLAGS", flags);
        }
        let ended = self.start(build, nothing, self.time_limit)?;
        if ending(&ended).is_none() {
            (self.built, self.installed) = (Some(settings.clone()), Some(settings.clone()));
        }
        Ok((ended, Receipts::read(&file)))
    }

    /// Saves what was linked, unless an earlier build gave the same.
    fn keep(&mut self, settings: &BuildSettings) -> Result<Option<Fault>> {
        let mut hasher = blake3::Hasher::new();
        for (number, path) in self.receipts.linked.iter().enumerate() {
            if !path.is_file() {
                // The build has moved it, so nothing shows that two builds are the same.
                hasher.update(&self.builds.len().to_le_bytes());
                self.swaps = false;
                continue;
            }
            let copy = self.copy(self.builds.len(), number);
            let saved = fs::copy(path, &copy).and_then(|_| fs::read(&copy));
            hash_what_runs(&mut hasher, &saved.map_err(|error| cannot_copy(path, &error))?);
        }
        let hash = hasher.finalize();
        if let Some(earlier) = self.builds.iter().find(|build| build.hash == hash) {
            return Ok(Some(Fault::SameAs(Settings { build: earlier.settings.clone(), run: Vec::new() })));
        }
        self.builds.push(Build { settings: settings.clone(), hash });
        Ok(None)
    }

    fn copy(&self, build: usize, number: usize) -> PathBuf {
        self.folder.join(format!("build-{build}-{number}"))
    }

    /// Runs what is installed.
    pub fn run(&self, settings: &Settings, input: &Path, limit: Option<Duration>) -> Result<Ended> {
        // The command may itself build what it finds out of date.
        let mut program = command(&self.commands.run, &settings.build);
        // A profile would add its own time and output to each run's.
        program.env_remove("TARGETDP_PROFILE").env_remove("TARGETDP_TRACE");
        program.envs(settings.run.iter().cloned());
        self.start(program, input, limit)
    }

    fn start(&self, command: Command, input: &Path, limit: Option<Duration>) -> Result<Ended> {
        let name = command.get_program().display().to_string();
        child::run(command, input, self.folder, limit).map_err(|error| {
            cannot_tune(
                format!("cannot run `{name}`: {}", reason(&error)),
                "check that it is a program, and that TMPDIR has room",
            )
            .into()
        })
    }
}

/// Leaves out what only records the flags, so that a VVL which the program never uses changes nothing.
fn hash_what_runs(hasher: &mut blake3::Hasher, linked: &[u8]) {
    let Some(file) = object::File::parse(linked).ok().filter(|file| file.sections().next().is_some()) else {
        hasher.update(linked);
        return;
    };
    for section in file.sections().filter(|it| it.address() != 0 && it.name() != Ok(".note.gnu.build-id")) {
        hasher.update(&section.size().to_le_bytes()).update(section.data().unwrap_or(linked));
    }
}

/// make echoes commands, and those may hold `-Werror`.
fn is_error(line: &str) -> bool {
    ["error:", "error[", "undefined reference"].iter().any(|words| line.contains(words))
}

fn has_assignment_first(make_flags: &OsString) -> bool {
    make_flags.to_string_lossy().split(' ').next().is_some_and(|word| word.contains('='))
}

fn command(words: &[OsString], settings: &BuildSettings) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).env_remove(style::FORMAT_VARIABLE).env_remove(style::FILE_VARIABLE);
    settings.apply(&mut command);
    command
}

fn cannot_copy(path: &Path, error: &io::Error) -> Failure {
    let message = format!("cannot copy or write `{}`: {}", path.display(), reason(error));
    cannot_tune(message, "check that its folder and TMPDIR have room").into()
}
