package engine

import "context"

// Foreign is a server that somebody else runs, with the one database that a data source name leads to.
type Foreign interface {
	Server
	// Address names the server and the database, and has no password.
	Address() string
	// Tables lists the database's tables and views, if it exists.
	Tables(ctx context.Context) (names []string, exists bool, err error)
	// Drop removes the database.
	Drop(ctx context.Context) error
	// Save reads what Set would change, and changes nothing. It needs Refresh.
	Save(ctx context.Context, settings Settings) (Saved, error)
	// Set gives the running server the settings that it lacks, and refreshes.
	Set(ctx context.Context, settings Settings) error
	PutBack(ctx context.Context, saved Saved) error
}

// Saved is the values of some variables, by name, in an engine's own terms. Nil stands for none.
type Saved map[string]*string
