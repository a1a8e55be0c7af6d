//! One module per format.

mod amrex;
mod caliper;
mod cime;
mod cp2k;
mod darshan;
mod drhook;
mod esmf;
mod export;
mod fms;
mod gptl;
mod gromacs;
mod icon;
mod ipm;
mod job;
mod lammps;
mod mpas;
mod mpip;
mod nemo;
mod oops;
mod own_table;
mod petsc;
mod talp;
mod tau;
mod teuchos;
pub(crate) mod timestamps;
mod wrf;

pub use self::own_table::ColumnChoice;
use crate::Format;

pub static FORMATS: &[&Format] = &[
    &oops::FORMAT,
    &mpip::FORMAT,
    &export::CSV,
    &export::JSON,
    &talp::JSON,
    &talp::CSV,
    &gptl::STATS,
    &gptl::TREE,
    &gptl::JSON,
    &cime::FORMAT,
    &esmf::FORMAT,
    &mpas::FORMAT,
    &darshan::BINARY,
    &darshan::TEXT,
    &timestamps::FORMAT,
    &wrf::FORMAT,
    &fms::FORMAT,
    &petsc::FORMAT,
    &gromacs::FORMAT,
    &lammps::FORMAT,
    &icon::FORMAT,
    &nemo::FORMAT,
    &amrex::FORMAT,
    &cp2k::FORMAT,
    &drhook::FORMAT,
    &teuchos::FORMAT,
    &caliper::CALI,
    &caliper::JSON,
    &caliper::REPORT,
    &tau::FORMAT,
    &ipm::BANNER,
    &ipm::XML,
    &own_table::FORMAT,
];
