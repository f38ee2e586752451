use sengi_passes::machine::lay_out_frames::lay_out_frames;
use sengi_passes::physical::allocation::Allocation;

fn trust(allocation: Allocation) {
    lay_out_frames(allocation);
}

fn main() {}
