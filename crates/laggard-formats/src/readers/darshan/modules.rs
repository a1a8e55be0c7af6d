//! Darshan's modules, and the fields of each version of their records.

use std::sync::OnceLock;

use laggard_model::IoPlace;

use super::layer::Plan;
use super::layout::{Fields, Layout, Type};

const MOST_VERSIONS: usize = 4;

/// What follows a record's listed fields.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Fixed,
    Lustre,
    Heatmap,
    /// Segments, which have a thread id from this version on.
    Trace {
        threads_since: u32,
    },
    Mdhim,
    Apmpi,
    Apxc,
}

/// The counters that add up to an I/O layer's calls.
pub struct Layer {
    pub place: IoPlace,
    pub opens: &'static str,
    pub reads: &'static str,
    pub writes: &'static str,
}

pub struct Module {
    pub name: &'static str,
    pub table: &'static str,
    pub newest: u32,
    pub shape: Shape,
    pub layer: Option<Layer>,
    prefix: &'static str,
    fields: &'static [Fields],
    layouts: [OnceLock<Layout>; MOST_VERSIONS],
    plans: [OnceLock<Option<Plan>>; MOST_VERSIONS],
}

impl Module {
    const fn new(names: [&'static str; 3], newest: u32, shape: Shape, fields: &'static [Fields]) -> Self {
        let [name, table, prefix] = names;
        let layouts = [const { OnceLock::new() }; _];
        let plans = [const { OnceLock::new() }; _];
        Self { name, table, newest, shape, layer: None, prefix, fields, layouts, plans }
    }

    const fn layer(mut self, place: IoPlace, [opens, reads, writes]: [&'static str; 3]) -> Self {
        self.layer = Some(Layer { place, opens, reads, writes });
        self
    }

    /// `version` is from 1 to `newest`.
    pub fn layout(&'static self, version: u32) -> &'static Layout {
        self.layouts[version as usize - 1].get_or_init(|| Layout::new(self.prefix, self.fields, version))
    }

    /// None unless the module is an I/O layer.
    pub fn plan(&'static self, version: u32) -> Option<&'static Plan> {
        self.plans[version as usize - 1].get_or_init(|| Plan::new(self.layer.as_ref()?, self.layout(version))).as_ref()
    }

    pub fn named(name: &str) -> Option<&'static Module> {
        match name {
            "HDF5" => Some(&H5F),
            "PNETCDF" => Some(&PNETCDF_FILE),
            _ => BY_SLOT.iter().copied().find(|module| module.name == name),
        }
    }

    /// The modules from slot 1 on. Two were inserted in the middle of the list, in formats 3.20 and 3.41.
    pub fn in_slots(format: u32) -> impl Iterator<Item = &'static Module> {
        let since = |module: &Module| match module.name {
            "H5D" => 320,
            "PNETCDF_VAR" => 341,
            _ => 0,
        };
        BY_SLOT.iter().copied().filter(move |module| format >= since(module))
    }
}

#[rustfmt::skip]
static BY_SLOT: [&Module; 17] = [
    &POSIX, &MPIIO, &H5F, &H5D, &PNETCDF_FILE, &PNETCDF_VAR, &BGQ, &LUSTRE, &STDIO, &DXT_POSIX, &DXT_MPIIO, &MDHIM,
    &APXC, &APMPI, &HEATMAP, &DFS, &DAOS,
];

const fn integers(names: &'static str) -> Fields {
    Fields::of(Type::Integer, names)
}

const fn reals(names: &'static str) -> Fields {
    Fields::of(Type::Real, names)
}

const fn padding(bytes: usize) -> Fields {
    Fields::of(Type::Padding(bytes), "-")
}

const BYTES: Fields = integers("BYTES_{READ,WRITTEN}");
const SLOWEST_SIZES: Fields = integers("MAX_{READ,WRITE}_TIME_SIZE");
const SIZES: Fields =
    integers("SIZE_{READ,WRITE}_{0_100,100_1K,1K_10K,10K_100K,100K_1M,1M_4M,4M_10M,10M_100M,100M_1G,1G_PLUS}");
const AGGREGATE_SIZES: Fields =
    integers("SIZE_{READ,WRITE}_AGG_{0_100,100_1K,1K_10K,10K_100K,100K_1M,1M_4M,4M_10M,10M_100M,100M_1G,1G_PLUS}");
const ACCESSES: Fields = integers("ACCESS{1,2,3,4}_ACCESS ACCESS{1,2,3,4}_COUNT");
const ARRAY_ACCESSES: Fields = integers(
    "ACCESS{1,2,3,4}_{ACCESS,LENGTH_D1,LENGTH_D2,LENGTH_D3,LENGTH_D4,LENGTH_D5,STRIDE_D1,STRIDE_D2,STRIDE_D3,\
     STRIDE_D4,STRIDE_D5} ACCESS{1,2,3,4}_COUNT",
);
const EXTREME_RANKS: Fields = integers("{FASTEST,SLOWEST}_{RANK,RANK_BYTES}");
const STAMPS: Fields = reals("F_{OPEN,READ,WRITE,CLOSE}_START_TIMESTAMP F_{OPEN,READ,WRITE,CLOSE}_END_TIMESTAMP");
const FIRST_STAMPS: Fields = reals("F_{OPEN,READ,WRITE}_START_TIMESTAMP");
/// Added in the middle, when opening and closing got a start and an end each.
const MIDDLE_STAMPS: Fields = reals("F_{CLOSE_START,OPEN_END}_TIMESTAMP");
const LAST_STAMPS: Fields = reals("F_{READ,WRITE,CLOSE}_END_TIMESTAMP");
const TIMES: Fields = reals("F_{READ,WRITE,META,MAX_READ,MAX_WRITE,FASTEST_RANK,SLOWEST_RANK}_TIME");
const VARIANCES: Fields = reals("F_VARIANCE_RANK_{TIME,BYTES}");
const CONTAINER: Fields = Fields::of(Type::Uuid, "pool container");
const PLAIN_CALLS: [&str; 3] = ["OPENS", "READS", "WRITES"];

#[rustfmt::skip]
static POSIX: Module = Module::new(["POSIX", "posix", "POSIX"], 4, Shape::Fixed, &[
    integers("OPENS"), integers("FILENOS DUPS").since(4), integers("READS WRITES SEEKS STATS MMAPS"),
    // Counts of stdio calls, whose bytes and time are in the other counters.
    padding(32).until(1),
    integers("FSYNCS FDSYNCS"), integers("RENAME_{SOURCES,TARGETS}").since(4),
    Fields::of(Type::Link, "RENAMED_FROM").since(4), integers("MODE"), BYTES,
    integers("MAX_BYTE_{READ,WRITTEN} {CONSEC,SEQ}_{READS,WRITES} RW_SWITCHES {MEM,FILE}_{NOT_ALIGNED,ALIGNMENT}"),
    SLOWEST_SIZES, SIZES, integers("STRIDE{1,2,3,4}_STRIDE STRIDE{1,2,3,4}_COUNT"), ACCESSES, EXTREME_RANKS,
    FIRST_STAMPS, MIDDLE_STAMPS.since(3), LAST_STAMPS, TIMES, VARIANCES,
]).layer(IoPlace::System, PLAIN_CALLS);

#[rustfmt::skip]
static MPIIO: Module = Module::new(["MPI-IO", "mpiio", "MPIIO"], 3, Shape::Fixed, &[
    integers("{INDEP,COLL}_OPENS {INDEP,COLL,SPLIT,NB}_{READS,WRITES} SYNCS HINTS VIEWS MODE"), BYTES,
    integers("RW_SWITCHES"), SLOWEST_SIZES, AGGREGATE_SIZES, ACCESSES, EXTREME_RANKS,
    FIRST_STAMPS, MIDDLE_STAMPS.since(3), LAST_STAMPS, TIMES, VARIANCES,
]).layer(IoPlace::Library, ["{INDEP,COLL}_OPENS", "{INDEP,COLL,SPLIT,NB}_READS", "{INDEP,COLL,SPLIT,NB}_WRITES"]);

#[rustfmt::skip]
static STDIO: Module = Module::new(["STDIO", "stdio", "STDIO"], 2, Shape::Fixed, &[
    integers("OPENS"), integers("FDOPENS").since(2),
    integers("READS WRITES SEEKS FLUSHES BYTES_{WRITTEN,READ} MAX_BYTE_{READ,WRITTEN}"), EXTREME_RANKS,
    reals("F_{META,WRITE,READ}_TIME F_{OPEN,CLOSE,WRITE,READ}_START_TIMESTAMP"),
    reals("F_{OPEN,CLOSE,WRITE,READ}_END_TIMESTAMP F_{FASTEST,SLOWEST}_RANK_TIME"), VARIANCES,
]).layer(IoPlace::Apart, PLAIN_CALLS);

#[rustfmt::skip]
static H5F: Module = Module::new(["H5F", "h5f", "H5F"], 3, Shape::Fixed, &[
    integers("OPENS"), integers("FLUSHES USE_MPIIO").since(3), reals("F_OPEN_START_TIMESTAMP"),
    MIDDLE_STAMPS.since(2), reals("F_CLOSE_END_TIMESTAMP"), reals("F_META_TIME").since(3),
]);

#[rustfmt::skip]
static H5D: Module = Module::new(["H5D", "h5d", "H5D"], 2, Shape::Fixed, &[
    Fields::of(Type::Link, "FILE_REC_ID").since(2), integers("OPENS READS WRITES FLUSHES"), BYTES,
    integers("RW_SWITCHES {REGULAR_HYPERSLAB,IRREGULAR_HYPERSLAB,POINT}_SELECTS"), SLOWEST_SIZES, AGGREGATE_SIZES,
    ARRAY_ACCESSES,
    integers("DATASPACE_{NDIMS,NPOINTS} DATATYPE_SIZE CHUNK_SIZE_D{1,2,3,4,5} USE_{MPIIO_COLLECTIVE,DEPRECATED}"),
    EXTREME_RANKS, STAMPS, TIMES, VARIANCES,
]).layer(IoPlace::Library, PLAIN_CALLS);

#[rustfmt::skip]
static PNETCDF_FILE: Module = Module::new(["PNETCDF_FILE", "pnetcdf_file", "PNETCDF_FILE"], 3, Shape::Fixed, &[
    // Independent and collective opens were counted apart.
    integers("CREATES").since(3), integers("OPENS"), integers("OPENS").until(2),
    integers("REDEFS {INDEP,COLL}_WAITS SYNCS BYTES_{READ,WRITTEN} WAIT_FAILURES").since(3),
    reals("F_OPEN_START_TIMESTAMP"), reals("F_CLOSE_START_TIMESTAMP").since(2),
    reals("F_WAIT_START_TIMESTAMP").since(3), reals("F_OPEN_END_TIMESTAMP").since(2), reals("F_CLOSE_END_TIMESTAMP"),
    reals("F_WAIT_END_TIMESTAMP F_{META,WAIT}_TIME").since(3),
]);

#[rustfmt::skip]
static PNETCDF_VAR: Module = Module::new(["PNETCDF_VAR", "pnetcdf_var", "PNETCDF_VAR"], 1, Shape::Fixed, &[
    Fields::of(Type::Link, "FILE_REC_ID"), integers("OPENS {INDEP,COLL,NB}_{READS,WRITES}"), BYTES,
    integers("RW_SWITCHES {PUT,GET}_VAR{,1,A,S,M,N,D} {IPUT,IGET,BPUT}_VAR{,1,A,S,M,N}"), SLOWEST_SIZES,
    AGGREGATE_SIZES, ARRAY_ACCESSES, integers("NDIMS NPOINTS DATATYPE_SIZE IS_RECORD_VAR"), EXTREME_RANKS,
    STAMPS, TIMES, VARIANCES,
]).layer(IoPlace::Library, ["OPENS", "{INDEP,COLL,NB}_READS", "{INDEP,COLL,NB}_WRITES"]);

#[rustfmt::skip]
static BGQ: Module = Module::new(["BG/Q", "bgq", "BGQ"], 2, Shape::Fixed, &[
    padding(8).until(1), integers("CSJOBID NNODES {RANKS,DDR}PERNODE {I,A,B,C,D,E}NODES TORUSENABLED"),
    reals("F_TIMESTAMP"),
]);

#[rustfmt::skip]
static DFS: Module = Module::new(["DFS", "dfs", "DFS"], 1, Shape::Fixed, &[
    integers("OPENS GLOBAL_OPENS LOOKUPS DUPS {READ,WRITE}{S,XS} NB_{READS,WRITES} GET_SIZES PUNCHES REMOVES STATS"),
    BYTES, integers("RW_SWITCHES"), SLOWEST_SIZES, SIZES, ACCESSES, integers("CHUNK_SIZE"), EXTREME_RANKS,
    STAMPS, TIMES, CONTAINER,
]).layer(IoPlace::Library, ["OPENS GLOBAL_OPENS LOOKUPS DUPS", "READS READXS", "WRITES WRITEXS"]);

#[rustfmt::skip]
static DAOS: Module = Module::new(["DAOS", "daos", "DAOS"], 1, Shape::Fixed, &[
    integers("OBJ_{OPENS,FETCHES,UPDATES,PUNCHES} OBJ_{DKEY,AKEY}_PUNCHES OBJ_{DKEY,AKEY,RECX}_LISTS"),
    integers("ARRAY_{OPENS,READS,WRITES,GET_SIZES,SET_SIZES,STATS,PUNCHES,DESTROYS}"),
    integers("KV_{OPENS,GETS,PUTS,REMOVES,LISTS,DESTROYS} NB_OPS"), BYTES, integers("RW_SWITCHES"), SLOWEST_SIZES,
    SIZES, ACCESSES, integers("OBJ_OTYPE ARRAY_{CELL,CHUNK}_SIZE"), EXTREME_RANKS, STAMPS, TIMES, CONTAINER,
    Fields::of(Type::Id, "object_{high,low}"),
]).layer(
    IoPlace::System,
    ["{OBJ,ARRAY,KV}_OPENS", "OBJ_FETCHES ARRAY_READS KV_GETS", "OBJ_UPDATES ARRAY_WRITES KV_PUTS"],
);

#[rustfmt::skip]
static MDHIM: Module = Module::new(["MDHIM", "mdhim", "MDHIM"], 1, Shape::Mdhim, &[
    integers("PUTS GETS {PUT,GET}_MAX_SIZE SERVERS"), reals("F_{PUT,GET}_TIMESTAMP F_{PUT,GET}_MAX_DURATION"),
]);

#[rustfmt::skip]
static LUSTRE: Module = Module::new(["LUSTRE", "lustre", "LUSTRE"], 2, Shape::Lustre, &[
    integers("OSTS MDTS STRIPE_{OFFSET,SIZE}").until(1), integers("NUM_COMPONENTS").since(2), integers("NUM_STRIPES"),
]);

#[rustfmt::skip]
static HEATMAP: Module = Module::new(["HEATMAP", "heatmap", "HEATMAP"], 1, Shape::Heatmap, &[
    reals("F_BIN_WIDTH_SECONDS"), integers("bins"), padding(16),
]);

const TRACE: &[Fields] = &[padding(8), Fields::of(Type::Text(64), "host"), integers("writes reads")];
static DXT_POSIX: Module = Module::new(["DXT_POSIX", "dxt_posix", ""], 2, Shape::Trace { threads_since: 2 }, TRACE);
pub static DXT_MPIIO: Module = Module::new(["DXT_MPIIO", "dxt_mpiio", ""], 3, Shape::Trace { threads_since: 3 }, TRACE);

#[rustfmt::skip]
static APXC: Module = Module::new(["APXC", "apxc", "APXC"], 1, Shape::Apxc, &[
    integers("GROUP CHASSIS BLADE NODE"),
    integers("AR_RTR_{0,1,2,3,4}_{0,1,2,3,4,5,6,7}_INQ_PRF_{INCOMING_FLIT_VC0,INCOMING_FLIT_VC1,INCOMING_FLIT_VC2,\
        INCOMING_FLIT_VC3,INCOMING_FLIT_VC4,INCOMING_FLIT_VC5,INCOMING_FLIT_VC6,INCOMING_FLIT_VC7,ROWBUS_STALL_CNT}"),
    integers("AR_RTR_PT_5_{0,1,2,3,4,5,6,7}_INQ_PRF_{INCOMING_FLIT_VC0,INCOMING_FLIT_VC4,REQ_ROWBUS_STALL_CNT,\
        RSP_ROWBUS_STALL_CNT}"),
]);

/// Names every function that APMPI times, in its order, with one ending if it moves data and another if not.
#[rustfmt::skip]
macro_rules! mpi_functions {
    ($data:literal, $no_data:literal) => { concat!(
        "{SEND,SSEND,RSEND,BSEND,RECV,SENDRECV,SENDRECV_REPLACE,ISEND,ISSEND,IRSEND,IBSEND,IRECV}", $data,
        " {PROBE,IPROBE,TEST,TESTANY,TESTALL,TESTSOME,WAIT,WAITANY,WAITALL,WAITSOME,BARRIER,IBARRIER}", $no_data,
        " {,I}", collectives!(), $data,
        " {PUT,GET,ACCUMULATE,GET_ACCUMULATE}", $data,
        " {FETCH_AND_OP,COMPARE_AND_SWAP}", $no_data,
        " WIN_{FENCE,START,COMPLETE,POST,WAIT,TEST,LOCK,UNLOCK,UNLOCK_ALL,FLUSH,FLUSH_ALL,FLUSH_LOCAL,",
        "FLUSH_LOCAL_ALL,SYNC}", $no_data,
    ) };
}

macro_rules! collectives {
    () => {
        "{BCAST,GATHER,GATHERV,SCATTER,SCATTERV,SCAN,EXSCAN,ALLGATHER,ALLGATHERV,REDUCE,ALLREDUCE,REDUCE_SCATTER,\
         ALLTOALL,ALLTOALLV,ALLTOALLW}"
    };
}

pub const MPI_FUNCTIONS: &str = mpi_functions!("", "");

#[rustfmt::skip]
pub static APMPI: Module = Module::new(["APMPI", "apmpi", "MPI"], 1, Shape::Apmpi, &[
    integers(mpi_functions!(
        "_{CALL_COUNT,TOTAL_BYTES,MSG_SIZE_AGG_0_256,MSG_SIZE_AGG_256_1K,MSG_SIZE_AGG_1K_8K,MSG_SIZE_AGG_8K_256K,\
         MSG_SIZE_AGG_256K_1M,MSG_SIZE_AGG_1M_PLUS}",
        "_CALL_COUNT"
    )),
    reals(mpi_functions!("_{TOTAL,MIN,MAX}_TIME", "_{TOTAL,MIN,MAX}_TIME")),
    reals(concat!("BARRIER_TOTAL_SYNC_TIME ", collectives!(), "_TOTAL_SYNC_TIME TOTAL_COMM_{TIME,SYNC_TIME}")),
    Fields::of(Type::Text(128), "PROCESSOR_NAME"),
]);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_have_the_sizes_of_darshan_s_structures() {
        #[rustfmt::skip]
        let sizes: [&[usize]; 17] = [
            &[680, 648, 664, 704], &[544, 544, 560], &[40, 56, 80], &[904, 912], &[48, 64, 152], &[1120], &[120, 112],
            &[56, 32], &[240, 248], &[104, 104], &[104, 104, 104], &[88], &[3184], &[5232], &[48], &[584], &[696],
        ];
        for (module, sizes) in BY_SLOT.into_iter().zip(sizes) {
            let found: Vec<usize> = (1..=module.newest).map(|version| module.layout(version).bytes).collect();
            assert_eq!(found, sizes, "{}", module.name);
            assert!((1..=module.newest).all(|version| module.plan(version).is_some() == module.layer.is_some()));
        }
    }
}
