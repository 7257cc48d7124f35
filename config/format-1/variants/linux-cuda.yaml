flags: {CC: null, CXX: null}
