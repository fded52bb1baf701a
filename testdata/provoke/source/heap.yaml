---
HeapProfileRecords:
  - GUID: allocate
    AllocSites:
      - Callstack:
          - { Function: allocate, LineOffset: 0, Column: 33, IsInlineFrame: false }
          - { Function: seldom, LineOffset: 0, Column: 31, IsInlineFrame: false }
        MemInfoBlock: { AllocCount: 1, TotalSize: 64, TotalLifetime: 9000000, TotalLifetimeAccessDensity: 0 }
      - Callstack:
          - { Function: allocate, LineOffset: 0, Column: 33, IsInlineFrame: false }
          - { Function: often, LineOffset: 0, Column: 30, IsInlineFrame: false }
        MemInfoBlock: { AllocCount: 1, TotalSize: 64, TotalLifetime: 1, TotalLifetimeAccessDensity: 500 }
    CallSites: []
  - GUID: alone
    AllocSites:
      - Callstack:
          - { Function: alone, LineOffset: 0, Column: 30, IsInlineFrame: false }
        MemInfoBlock: { AllocCount: 1, TotalSize: 64, TotalLifetime: 9000000, TotalLifetimeAccessDensity: 0 }
    CallSites: []
  - GUID: seldom
    AllocSites: []
    CallSites:
      - Frames:
          - { Function: seldom, LineOffset: 0, Column: 31, IsInlineFrame: false }
  - GUID: often
    AllocSites: []
    CallSites:
      - Frames:
          - { Function: often, LineOffset: 0, Column: 30, IsInlineFrame: false }
...
