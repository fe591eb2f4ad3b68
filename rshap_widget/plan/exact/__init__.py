"""Plans with a proof, for trees and for sums of terms."""
