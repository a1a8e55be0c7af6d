! The functions of upstream GPTL 8 that take a communicator.

      integer, external :: gptlpr_summary, gptlpr_summary_file
      integer, external :: gptlbarrier
