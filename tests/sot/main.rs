//! The real binary against scripted servers on loopback.

#[path = "../support/server.rs"]
mod server;

mod home;
mod model;
#[cfg(unix)]
mod pty;

mod backslashes;
mod blank_replies;
mod bundle_contents;
mod bundles;
mod calls;
mod ceiling;
mod checking;
#[cfg(unix)]
mod choosing;
mod commands;
mod controls;
mod counting;
mod durability;
mod explaining;
#[cfg(unix)]
mod explorer;
mod figures;
#[cfg(unix)]
mod first_minute;
mod format_2;
mod get;
mod grading;
#[cfg(all(unix, feature = "builtin"))]
mod guide;
mod identity;
mod importing;
mod improving;
#[cfg(unix)]
mod inspecting;
mod judging;
#[cfg(unix)]
mod labelling;
#[cfg(unix)]
mod lifetime;
mod log_quirks;
mod methods;
mod money;
mod naming;
mod own_methods;
#[cfg(unix)]
mod own_screens;
mod planning;
mod publishing;
mod real;
#[cfg(unix)]
mod recording;
mod released;
mod same_model;
mod scripting;
mod secrets;
mod sentence_judge;
mod services;
mod slices;
#[cfg(unix)]
mod stepping;
mod study;
#[cfg(unix)]
mod temporary_files;
mod thinking;
mod trace_faults;
mod tracing;
#[cfg(unix)]
mod tweaking;
mod waiting;
mod why;
